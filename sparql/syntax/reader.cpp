#include "sparql/syntax/reader.h"

#include <iterator>

#include <fmt/core.h>

#include "model/text.h"

namespace semcep::sparql::syntax {
namespace {

std::optional<std::string> misspelt_keyword(std::string_view word) {
  static const std::vector<std::string> kKeywords{"PREFIX", "SELECT", "CONSTRUCT", "DESCRIBE", "DISTINCT",
                                                  "WHERE",  "FILTER", "EXISTS",    "BIND",     "OPTIONAL",
                                                  "UNION",  "MINUS",  "GRAPH",     "SERVICE",  "VALUES",
                                                  "GROUP",  "HAVING", "ORDER",     "LIMIT",    "OFFSET"};
  return model::closest_name(word, kKeywords);
}

}  // namespace

std::optional<Token> Reader::match(const Terminal& terminal, std::size_t at) const {
  if (terminal.scan != nullptr) return (scanner_.*terminal.scan)(at);
  if (!is_ascii_letter(terminal.text.front())) {
    if (!text_.substr(at).starts_with(terminal.text)) return std::nullopt;
    return Token{at + terminal.text.size(), std::string(terminal.text)};
  }
  auto keyword = scanner_.keyword(at, terminal.text);
  if (!keyword || keyword->value == "A") return std::nullopt;    // only `a` heeds case
  if (extended_ && scanner_.attribute(at)) return std::nullopt;  // an alias may be spelled as a keyword
  return keyword;
}

bool Reader::accept(const Terminal& terminal, const char*& place) {
  const std::size_t at = scanner_.skip(offset_of(place));
  auto token = match(terminal, at);
  if (!token) return false;
  if (terminal.leaf) {
    stack_.push_back(
        {.kind = *terminal.leaf, .text = std::move(token->value), .span = scanner_.span(at, token->end)});
  }
  place = text_.data() + token->end;
  return true;
}

void Reader::drop_above(std::size_t height) { stack_.resize(height); }

void Reader::wrap_above(std::size_t height, Kind kind, const char* begin, const char* end) {
  Tree tree{.kind = kind, .span = scanner_.span(scanner_.skip(offset_of(begin)), offset_of(end))};
  tree.children.assign(std::make_move_iterator(stack_.begin() + static_cast<std::ptrdiff_t>(height)),
                       std::make_move_iterator(stack_.end()));
  drop_above(height);
  stack_.push_back(std::move(tree));
}

void Reader::descend(const char* place) {
  if (++nesting_ <= kMaxNesting) return;
  const std::size_t at = scanner_.skip(offset_of(place));
  fail(scanner_.span(at, std::min(at + 1, text_.size())),
       fmt::format("this is nested more than {} levels deep", kMaxNesting), "use fewer brackets");
}

// For `t . price` and `?t.price`. The grammar stops before the alias, before the dot or after it.
std::string Reader::attribute_hint(std::size_t last_end, std::size_t at) const {
  const auto is_dot = [this](std::size_t place) { return text_.substr(place).starts_with('.'); };
  const auto alias = scanner_.word(at);
  const std::size_t dot = alias ? scanner_.skip(alias->end) : at;
  const bool stopped_before = is_dot(dot) && scanner_.word(scanner_.skip(dot + 1));
  const bool stopped_after = alias && last_end == at && at > 0 && is_dot(at - 1);
  if (!(stopped_before || stopped_after) || scanner_.attribute(at)) return {};
  return "an attribute is written alias.attribute, with no spaces and no '?'";
}

std::string Reader::symbol_hint(std::size_t at) const {
  const std::string_view rest = text_.substr(at);
  const char before = at > 0 ? text_[at - 1] : ' ';
  if (rest.starts_with('=') && before == '=') return "equality is written '='";
  if (rest.starts_with("<>") || (rest.starts_with('>') && before == '<')) return "inequality is written '!='";
  if (rest.starts_with("//") || rest.starts_with("/*")) return "a comment starts with '#'";
  if (rest.starts_with("“") || rest.starts_with("‘")) return "a string stands in straight quotes: \"text\"";
  const auto iri = scanner_.iri(at);
  if (iri && iri->value.find("&&") != std::string::npos) return "this reads as an IRI: put a space after '<'";
  if (!iri && rest.starts_with('<') && scanner_.prefixed_name(at + 1)) {
    return "an IRI ends with '>' and has no spaces, quotes or braces";
  }
  return {};
}

// For `{ a.price > 10 }` and `{ PREV(a.site) :near a.site }`.
std::string Reader::expression_hint(std::size_t at, std::string_view what) const {
  if (what == kProperty && at < text_.size() &&
      std::string_view("<>=*/+-").find(text_[at]) != std::string_view::npos)
    return "a condition stands in a FILTER, as in { FILTER (?price > 10) }";
  const auto word = scanner_.word(at);
  const bool is_call = word && text_.substr(scanner_.skip(word->end)).starts_with('(');
  if (!is_call || (what != kTerm && what != kProperty && what != kEndOfGroup)) return {};
  if (!scanner_.keyword(at, "PREV") && misspelt_keyword(word->value)) return {};
  return fmt::format(
      "a call cannot stand in a triple: write BIND ({0}(...) AS ?value) before it, or FILTER ({0}(...))",
      model::printable(word->value));
}

std::string Reader::word_hint(std::size_t at, std::string_view what) const {
  const auto word = scanner_.word(at);
  if (!word || scanner_.prefixed_name(at) || scanner_.attribute(at)) return {};
  if (scanner_.keyword(at, "AND")) return "in an expression, 'and' is written '&&'";
  if (scanner_.keyword(at, "OR")) return "in an expression, 'or' is written '||'";
  // `value` and `order` are likely properties, and no keyword stands where a property does.
  if (const auto keyword = what == kProperty ? std::nullopt : misspelt_keyword(word->value)) {
    return scanner_.keyword(at, *keyword) ? "" : fmt::format("did you mean {}?", *keyword);
  }
  if (what != kTerm && what != kProperty && what != kEndOfGroup && what != kExpression) return {};
  return fmt::format("a variable is written ?{0}, and a name in the default prefix :{0}",
                     model::printable(word->value));
}

model::SyntaxError Reader::expected(const char* place, std::string_view what) const {
  const std::size_t at = scanner_.skip(offset_of(place));
  std::string hint = extended_ ? attribute_hint(offset_of(place), at) : "";
  if (hint.empty()) hint = symbol_hint(at);
  if (hint.empty()) hint = expression_hint(at, what);
  if (hint.empty()) hint = word_hint(at, what);
  if (hint.empty() && what == kEndOfTriple && at < text_.size()) {
    hint = "is a '.' missing before this, or a ';' before another property of the same subject?";
  }
  return scanner_.expected(at, what, std::move(hint));
}

}  // namespace semcep::sparql::syntax
