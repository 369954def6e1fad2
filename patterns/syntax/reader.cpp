#include "patterns/syntax/reader.h"

#include <algorithm>
#include <array>

#include "model/text.h"
#include "patterns/syntax/rule_grammar.h"
#include "sparql/analysis.h"

namespace semcep::patterns::syntax {
namespace {

using sparql::Expression;
using sparql::Function;

constexpr std::array<std::string_view, 14> kReserved = {"EVENT",  "STREAM", "MATCH",  "NEXT",  "ALL",
                                                        "STRICT", "SEQ",    "AND",    "OR",    "SIM",
                                                        "NOT",    "AS",     "WITHIN", "SELECT"};

constexpr std::array kStatementKeywords = {"BASE",     "PREFIX", "PARAM", "INCLUDE",  "KNOWLEDGE",
                                           "ONTOLOGY", "STREAM", "EVENT", "REGISTER", "RULES"};

// In the order of model::AttributeType.
constexpr std::array<std::string_view, 7> kTypeNames = {"TIMESTAMP", "STRING",  "INTEGER", "DECIMAL",
                                                        "DOUBLE",    "BOOLEAN", "IRI"};

std::optional<Entity> as_entity(std::optional<Name> name) {
  if (!name) return std::nullopt;
  return Entity{std::move(*name)};
}

// REGISTER and RULES may be classes wherever they stand, so the words after them tell.
bool could_be_class(const sparql::Scanner& scanner, std::size_t at) {
  const auto after = [&](std::size_t word) {
    return scanner.skip(scanner.name(word).value_or(sparql::Token{word}).end);
  };
  const auto follows = [&](std::string_view word) { return scanner.keyword(after(at), word).has_value(); };
  if (scanner.keyword(at, "RULES")) return !follows("CLOCK") && !scanner.keyword(after(after(at)), "CLOCK");
  return scanner.keyword(at, "REGISTER") &&
         std::ranges::none_of(std::array{"QUERY", "STREAM", "RSTREAM", "ISTREAM", "DSTREAM"}, follows);
}

}  // namespace

bool is_reserved(std::string_view word) {
  return std::ranges::any_of(kReserved,
                             [word](auto reserved) { return model::equal_ignoring_case(word, reserved); });
}

bool is_statement_keyword(const sparql::Scanner& scanner, std::size_t at) {
  return std::ranges::any_of(kStatementKeywords,
                             [&](auto word) { return scanner.keyword(at, word).has_value(); });
}

std::string_view type_name(model::AttributeType type) {
  return kTypeNames.at(static_cast<std::size_t>(type));
}

std::optional<Name> Reader::take(std::size_t& offset, std::optional<sparql::Token> token) const {
  if (!token) return std::nullopt;
  Name name{std::move(token->value), scanner_.span(scanner_.skip(offset), token->end)};
  offset = token->end;
  return name;
}

std::optional<model::Span> Reader::token(std::size_t& offset, std::string_view spelling) const {
  const std::size_t at = scanner_.skip(offset);
  const bool is_mark = !sparql::is_ascii_letter(spelling.front());
  if (is_mark ? !text().substr(at).starts_with(spelling) : !scanner_.keyword(at, spelling))
    return std::nullopt;
  offset = at + spelling.size();
  return scanner_.span(at, offset);
}

std::optional<Name> Reader::word(std::size_t& offset) const {
  return take(offset, scanner_.name(scanner_.skip(offset)));
}

std::optional<Name> Reader::name(std::size_t& offset) const {
  const auto bare = scanner_.word(scanner_.skip(offset));
  if (bare && is_reserved(bare->value)) return std::nullopt;
  return word(offset);
}

std::optional<Name> Reader::prefix(std::size_t& offset) const {
  auto token = scanner_.prefixed_name(scanner_.skip(offset));
  if (!token || token->value.find(':') + 1 != token->value.size()) return std::nullopt;
  token->value.pop_back();
  return take(offset, std::move(token));
}

std::optional<Name> Reader::iri(std::size_t& offset) const {
  return take(offset, scanner_.iri(scanner_.skip(offset)));
}

Constant Reader::constant_until(std::size_t& offset, std::size_t end) const {
  sparql::ParseContext clipped = context_;
  clipped.text = text().substr(0, end);
  const sparql::Node node = sparql::parse_node(clipped, offset);
  return {node.constant, node.span};
}

std::optional<Entity> Reader::resource(std::size_t& offset) const {
  const std::size_t at = scanner_.skip(offset);
  const auto token = is_at(at, '<') ? scanner_.iri(at) : scanner_.prefixed_name(at);
  if (!token) return std::nullopt;
  const bool runs_into_arrow = is_at(token->end - 1, '-') && is_at(token->end, '>');  // as in `:A->:B`
  const Constant iri = constant_until(offset, token->end - (runs_into_arrow ? 1 : 0));
  const std::string_view spelled =
      std::string_view(token->value).substr(0, token->value.size() - (runs_into_arrow ? 1 : 0));
  const std::string_view last = spelled.substr(spelled.find_last_of(":/#") + 1);
  return Entity{{std::string(last.empty() ? spelled : last), iri.span}, iri.value};
}

std::optional<Entity> Reader::event_name(std::size_t& offset) const {
  if (auto iri = resource(offset)) return iri;
  return as_entity(name(offset));
}

std::optional<Entity> Reader::entity(std::size_t& offset) const {
  if (auto iri = resource(offset)) return iri;
  const std::size_t at = scanner_.skip(offset);
  if (scanner_.keyword(at, "AND") || scanner_.keyword(at, "OR")) return std::nullopt;
  // `Event` and `Stream` are likely names of classes.
  if (is_statement_keyword(scanner_, at) && !could_be_class(scanner_, at) &&
      (is_at(at - 1, '\n') || model::to_lower(text()[at + 1]) != text()[at + 1]))
    return std::nullopt;
  return as_entity(word(offset));
}

std::optional<Entity> Reader::individual(std::size_t& offset) const {
  if (const auto value = constant(offset)) return Entity{{.span = value->span}, value->value};
  return entity(offset);
}

std::optional<Constant> Reader::cardinality(std::size_t& offset) const {
  if (const auto number = scanner_.number(scanner_.skip(offset))) return constant_until(offset, number->end);
  return constant(offset);
}

std::optional<model::AttributeType> Reader::type(std::size_t& offset) const {
  for (std::size_t type = 0; type < kTypeNames.size(); ++type) {
    if (token(offset, kTypeNames[type])) return static_cast<model::AttributeType>(type);
  }
  return std::nullopt;
}

std::optional<Variable> Reader::variable(std::size_t& offset) const {
  std::size_t end = scanner_.skip(offset);
  if (!scanner_.variable(end)) return std::nullopt;
  const sparql::Node node = sparql::parse_node(context_, end);
  if (!node.is_variable()) return std::nullopt;
  offset = end;
  return Variable{node.slot, node.span};
}

std::optional<Constant> Reader::constant(std::size_t& offset) const {
  const std::size_t at = scanner_.skip(offset);
  model::Value value;
  if (const auto duration = scanner_.duration(at)) {
    value = model::Value::duration(*model::parse_duration(duration->value));
    offset = duration->end;
  } else if (is_at(at, '$') || scanner_.number(at) || scanner_.string(at) || scanner_.iri(at) ||
             scanner_.prefixed_name(at) || scanner_.keyword(at, "true") || scanner_.keyword(at, "false")) {
    value = sparql::parse_node(context_, offset).constant;
  } else {
    return std::nullopt;
  }
  return Constant{value, scanner_.span(at, offset)};
}

std::optional<Constant> Reader::duration(std::size_t& offset) const {
  const std::size_t at = scanner_.skip(offset);
  const auto number = scanner_.duration(at) ? std::nullopt : scanner_.number(at);
  const auto unit = number
                        ? scanner_.word(std::min(text().find_first_not_of(' ', number->end), text().size()))
                        : std::nullopt;
  if (!unit || is_reserved(unit->value) || model::equal_ignoring_case(unit->value, "EVENTS"))
    return constant(offset);
  throw model::SyntaxError({scanner_.span(at, unit->end), "this is not a duration",
                            "the units are ms, s, m, h and d, or the same in words, for up to 292 years"});
}

std::optional<sparql::Block> Reader::block(std::size_t& offset) const {
  if (!is_at(scanner_.skip(offset), '{')) return std::nullopt;
  return sparql::parse_block(context_, offset);
}

std::optional<Expression> Reader::expression(std::size_t& offset) const {
  return sparql::parse_expression(context_, offset);
}

std::optional<sparql::WindowedQuery> Reader::query(std::size_t& offset) const {
  return sparql::parse_windowed_query(context_, offset);
}

std::optional<RuleList> Reader::rules(std::size_t& offset) const {
  return parse_rule_block(context_, offset);
}

// [begin, end) is `{name}`.
Expression Reader::template_field(std::size_t begin, std::size_t end) const {
  const model::Span span = scanner_.span(begin + 1, end - 1);
  Expression field = sparql::make_variable(static_cast<Slot>(context_.variables.size()));
  field.span = span;
  context_.variables.push_back({std::string(text().substr(span.begin, span.end - span.begin)),
                                sparql::Variable::Role::kParameter, span});
  const Expression for_iri = sparql::make_constant(model::Value::boolean(true));
  return sparql::make_call(Function::kEncodeForUri,
                           {sparql::make_call(Function::kStr, {std::move(field)}), for_iri});
}

std::optional<Expression> Reader::iri_template(std::size_t& offset) const {
  const std::size_t begin = scanner_.skip(offset);
  if (!is_at(begin, '<')) return std::nullopt;
  const std::size_t end = text().find_first_of(">\n", begin);
  if (!is_at(end, '>') || text().find('{', begin) > end) return std::nullopt;

  std::vector<Expression> parts;
  for (std::size_t at = begin + 1; at < end;) {
    if (is_at(at, '{')) {
      const std::size_t close = text().find_first_of("{}>", at + 1);
      if (!is_at(close, '}'))
        throw scanner_.expected(close, "'}'", "a template is written <http://example.org/{id}>");
      parts.push_back(template_field(at, close + 1));
      at = close + 1;
      continue;
    }
    const std::size_t stop = text().find_first_of("{}> \t<\"|^`\\", at);
    if (stop == at) {
      throw model::SyntaxError({scanner_.span(at, at + 1), "an IRI cannot hold this character",
                                "percent-encode it, as %20 for a space"});
    }
    parts.push_back(sparql::make_constant(context_.terms.string(text().substr(at, stop - at))));
    at = stop;
  }
  offset = end + 1;
  Expression iri =
      sparql::make_call(Function::kIri, {sparql::make_call(Function::kConcat, std::move(parts))});
  if (!context_.prologue.base.empty()) iri.constant = context_.terms.iri(context_.prologue.base);
  iri.span = scanner_.span(begin, offset);
  return iri;
}

}  // namespace semcep::patterns::syntax
