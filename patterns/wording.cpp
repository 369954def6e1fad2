#include "patterns/wording.h"

#include "sparql/tokens.h"

namespace semcep::patterns {
namespace {

using sparql::Token;

// `<http://example.org/things#{id}>`
std::optional<Token> iri_template(std::string_view text, std::size_t at) {
  if (text[at] != '<') return std::nullopt;
  const std::size_t end = text.find_first_of("> \t\r\n", at);
  if (end == std::string_view::npos || text[end] != '>') return std::nullopt;
  return Token{end + 1, std::string(text.substr(at, end + 1 - at))};
}

Token next_token(const sparql::ParseContext& context, const sparql::Scanner& scanner, std::size_t at) {
  const auto as_written = [&](std::size_t end) {
    return Token{end, std::string(context.text.substr(at, end - at))};
  };
  if (const auto iri = scanner.iri(at))
    return {iri->end, "<" + sparql::resolve_iri(context.prologue.base, iri->value) + ">"};
  if (auto pattern = iri_template(context.text, at)) return std::move(*pattern);
  if (const auto name = scanner.prefixed_name(at)) {
    const std::size_t colon = name->value.find(':');
    const auto prefix = context.prologue.prefixes.find(name->value.substr(0, colon));
    if (prefix == context.prologue.prefixes.end()) return as_written(name->end);
    return {name->end, "<" + prefix->second + name->value.substr(colon + 1) + ">"};
  }
  if (const auto variable = scanner.variable(at)) {
    const auto param = context.extensions->params.find(variable->value);
    if (context.text[at] == '?' || param == context.extensions->params.end())
      return as_written(variable->end);
    return {variable->end, context.terms.to_ntriples(param->second)};
  }
  for (const auto method : {&sparql::Scanner::string, &sparql::Scanner::name, &sparql::Scanner::number}) {
    if (const auto token = (scanner.*method)(at)) return as_written(token->end);
  }
  return as_written(at + 1);
}

}  // namespace

std::string wording_of(const sparql::ParseContext& context, std::size_t begin, std::size_t end) {
  const sparql::Scanner scanner(context.text, context.file);
  std::string wording;
  try {
    for (std::size_t at = begin; at < end;) {
      const Token token = next_token(context, scanner, at);
      wording.append(token.value).append(" ");
      at = scanner.skip(token.end);
    }
  } catch (const model::SyntaxError&) {  // what is no token in SPARQL counts letter by letter
    wording += context.text.substr(begin, end - begin);
  }
  return wording;
}

}  // namespace semcep::patterns
