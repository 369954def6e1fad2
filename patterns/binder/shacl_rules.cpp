#include "patterns/binder/shacl_rules.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "patterns/binder/query.h"
#include "patterns/query_as_rules.h"
#include "patterns/rule_writer.h"
#include "patterns/syntax/rule_grammar.h"
#include "sparql/tokens.h"

namespace semcep::patterns::binder {
namespace {

using model::Value;
using sparql::Scanner;

constexpr std::string_view kShacl = "http://www.w3.org/ns/shacl#";

std::size_t past_token(const Scanner& scanner, std::size_t at) {
  for (const auto method : {&Scanner::iri, &Scanner::string, &Scanner::prefixed_name, &Scanner::word}) {
    if (const auto token = (scanner.*method)(at)) return token->end;
  }
  return at + 1;
}

// Turtle's prefixes are no triples, so they are looked for in its text.
void add_declared_prefixes(std::string_view text, sparql::Prologue& prologue) {
  const Scanner scanner(text, 0);
  std::string base = prologue.base;
  try {
    for (std::size_t at = scanner.skip(0); at < text.size(); at = scanner.skip(past_token(scanner, at))) {
      if (const auto keyword = scanner.keyword(at, "BASE")) {
        if (const auto iri = scanner.iri(scanner.skip(keyword->end)))
          base = sparql::resolve_iri(base, iri->value);
      }
      const auto keyword = scanner.keyword(at, "PREFIX");
      const auto name = keyword ? scanner.prefixed_name(scanner.skip(keyword->end)) : std::nullopt;
      const auto iri = name ? scanner.iri(scanner.skip(name->end)) : std::nullopt;
      if (iri)
        prologue.prefixes[name->value.substr(0, name->value.find(':'))] =
            sparql::resolve_iri(base, iri->value);
    }
  } catch (const model::SyntaxError&) {
    // The file has been read, so it is in another syntax of RDF, which declares none.
  }
}

class Importer {
 public:
  Importer(Context& context, const std::string& path, std::string_view text, model::Span clause,
           syntax::RuleList& list)
      : context_(context),
        path_(path),
        text_(text),
        clause_(clause),
        list_(list),
        triples_(context.options.read_triples(path, context.terms)),
        prologue_(context.program.prologue) {
    add_declared_prefixes(text, prologue_);
  }

  void import_all() {
    const Value has_rule = shacl("rule");
    bool has_any = false;
    for (const auto& [shape, property, rule] : triples_) {
      if (property != has_rule) continue;
      has_any = true;
      if (!is_deactivated(shape) && !is_deactivated(rule)) import(shape, rule);
    }
    if (!has_any) {
      context_.error(clause_, fmt::format("{} has no sh:rule", path_),
                     R"(write :name sh:rule [ a sh:CQELSRule ; sh:construct """CONSTRUCT ...""" ] .)");
    }
  }

 private:
  [[nodiscard]] Value shacl(std::string_view name) const {
    return context_.terms.iri(std::string(kShacl).append(name));
  }

  [[nodiscard]] std::vector<Value> objects(Value subject, Value property) const {
    std::vector<Value> found;
    for (const auto& triple : triples_) {
      if (triple[0] == subject && triple[1] == property && std::ranges::count(found, triple[2]) == 0)
        found.push_back(triple[2]);
    }
    return found;
  }

  [[nodiscard]] bool is_deactivated(Value node) const {
    return std::ranges::count(objects(node, shacl("deactivated")), Value::boolean(true)) > 0;
  }

  void refuse(const std::string& rule, std::string_view fault, std::string hint) {
    context_.error(clause_, fmt::format("{}: the rule {} {}", path_, model::printable(rule), fault),
                   std::move(hint));
  }

  void import(Value shape, Value rule) {
    if (shape.kind() != model::Kind::kIri) {
      return context_.error(clause_, fmt::format("{}: the shape of a rule is a blank node", path_),
                            "give it an IRI, whose last part names the rule's weight");
    }
    const std::string iri(context_.terms.text(shape));
    const std::string name = iri.substr(iri.find_last_of(":/#") + 1);
    const std::vector<Value> types = objects(rule, context_.terms.iri(model::iri::kType));
    if (std::ranges::count(types, shacl("CQELSRule")) + std::ranges::count(types, shacl("CQELRule")) == 0)
      return refuse(name, "is no sh:CQELSRule", "give it that type, or sh:deactivated true");
    if (!objects(rule, shacl("condition")).empty())
      return refuse(name, "has an sh:condition, but shapes are not validated", "write it in the query");
    const std::vector<Value> queries = objects(rule, shacl("construct"));
    if (queries.size() != 1 || queries.front().kind() != model::Kind::kString)
      return refuse(name, "needs one sh:construct", R"(that is a string, as in """CONSTRUCT ...""")");
    if (name.empty() || !sparql::is_ascii_letter(name.front()))
      return refuse("<" + iri + ">", "cannot name a weight", "start the last part of its IRI with a letter");

    std::string weight = as_word(name);
    weight.front() = model::to_lower(weight.front());
    if (weight == "true" || weight == "false") return refuse(name, "cannot name a weight", "rename it");
    if (const Value other = shapes_.emplace(weight, shape).first->second; other != shape) {
      return refuse("<" + iri + ">",
                    fmt::format("would share its weight {} with {}", weight,
                                model::printable(context_.terms.to_ntriples(other))),
                    "rename one");
    }
    const std::uint32_t file =
        context_.program.files.add(fmt::format("{} ({})", path_, model::printable(name)),
                                   in_its_place(std::string(context_.terms.text(queries.front()))));
    try {
      translate(file, prologue_of(rule), weight);
    } catch (const model::SyntaxError& failure) {
      context_.error(failure.diagnostic.span, failure.diagnostic.message, failure.diagnostic.hint);
    } catch (const Untranslatable& part) {
      context_.error(part.span, fmt::format("a soft rule cannot have {}", part.what()),
                     "register a CONSTRUCT query for that part, and read its stream here");
    }
  }

  // After so much space that its lines and columns are those of the file, unless it has escapes there.
  [[nodiscard]] std::string in_its_place(const std::string& query) const {
    const std::size_t begin = text_.find(query);
    if (begin == std::string_view::npos) return query;
    const std::string_view before = text_.substr(0, begin);
    return std::string(std::ranges::count(before, '\n'), '\n') +
           std::string(begin - (before.rfind('\n') + 1), ' ') + query;
  }

  [[nodiscard]] sparql::Prologue prologue_of(Value rule) const {
    sparql::Prologue prologue = prologue_;
    const Value imports = context_.terms.iri(std::string(model::iri::kOwl) + "imports");
    std::vector<Value> holders = objects(rule, shacl("prefixes"));
    for (std::size_t next = 0; next < holders.size(); ++next) {
      for (const Value imported : objects(holders[next], imports)) {
        if (std::ranges::count(holders, imported) == 0) holders.push_back(imported);
      }
      for (const Value declaration : objects(holders[next], shacl("declare"))) {
        for (const Value prefix : objects(declaration, shacl("prefix"))) {
          for (const Value start : objects(declaration, shacl("namespace")))
            prologue.prefixes[context_.terms.lexical_form(prefix)] = context_.terms.lexical_form(start);
        }
      }
    }
    return prologue;
  }

  void translate(std::uint32_t file, const sparql::Prologue& prologue, const std::string& weight) {
    const std::string_view text = context_.program.files.text(file);
    const Scanner scanner(text, file);
    sparql::Variables variables;
    std::size_t end = 0;
    syntax::Query written{.body = sparql::parse_windowed_query(
                              {text, file, context_.terms, prologue, variables, &context_.extensions}, end)};
    if (scanner.skip(end) < text.size()) throw scanner.expected(end, "the end of the query");
    const model::Span start = scanner.span(written.body.span.begin, written.body.span.begin + 3);
    if (written.body.query.form != sparql::Query::Form::kConstruct)
      return context_.error(start, "a rule is a CONSTRUCT", "write the triples that it concludes");
    if (written.body.reports) throw Untranslatable("RSTREAM, ISTREAM or DSTREAM", start);

    const std::size_t errors = context_.errors();
    const Reasoner query = reasoner_of(context_, {weight, start}, std::move(written));
    if (context_.errors() > errors) return;
    Program& program = context_.program;
    const std::uint32_t rules = program.files.add(
        program.files.name(file) + " as rules",
        construct_as_soft_rule(query, weight, {program, context_.terms, knowledge()}, taken_));
    syntax::parse_rules(
        {program.files.text(rules), rules, context_.terms, program.prologue, variables, &context_.extensions},
        list_);
  }

  // Whether --kb gives an unnamed source is not known here, so there is taken to be one.
  [[nodiscard]] std::vector<std::string> knowledge() const {
    std::vector<std::string> names{""};
    for (const KnowledgeSource& source : context_.program.knowledge) names.push_back(source.name);
    for (const std::string& name : context_.options.knowledge_names)
      names.push_back(name.starts_with('<') ? name.substr(1, name.size() - 2) : name);
    return names;
  }

  Context& context_;
  const std::string& path_;
  std::string_view text_;
  model::Span clause_;
  syntax::RuleList& list_;
  std::vector<std::array<Value, 3>> triples_;
  sparql::Prologue prologue_;
  std::map<std::string, Value> shapes_;  // by their weights
  std::set<std::string> taken_;
};

}  // namespace

void import_shacl_rules(Context& context, const std::string& path, std::string_view text, model::Span clause,
                        syntax::RuleList& list) {
  if (!context.options.read_triples) throw model::DataError("no file of rules can be read here");
  Importer(context, path, text, clause, list).import_all();
}

}  // namespace semcep::patterns::binder
