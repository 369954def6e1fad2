#include "patterns/syntax/recovery.h"

#include <algorithm>

#include "patterns/syntax/reader.h"
#include "sparql/tokens.h"

namespace semcep::patterns::syntax {
namespace {

std::string declared_name(const sparql::Scanner& scanner, std::size_t begin) try {
  auto keyword = scanner.word(begin);
  if (scanner.keyword(begin, "REGISTER")) keyword = scanner.word(scanner.skip(keyword->end));
  if (!keyword) return {};
  const std::size_t at = scanner.skip(keyword->end);
  if (const auto prefixed = scanner.prefixed_name(at))
    return prefixed->value.substr(prefixed->value.rfind(':') + 1);
  const auto name = scanner.name(at);
  if (!name) return {};
  return scanner.keyword(begin, "PARAM") ? "$" + name->value : name->value;
} catch (const model::SyntaxError&) {
  return {};  // the name itself is the mistake
}

// CQELS-QL's STREAM, which has an IRI or a window where a declaration has neither.
bool starts_window(const sparql::Scanner& scanner, std::size_t at) try {
  const auto keyword = scanner.keyword(at, "STREAM");
  if (!keyword) return false;
  const std::size_t name = scanner.skip(keyword->end);
  if (scanner.iri(name) || scanner.prefixed_name(name)) return true;
  const auto word = scanner.name(name);
  return word && scanner.starts_with(scanner.skip(word->end), '[');
} catch (const model::SyntaxError&) {
  return false;
}

}  // namespace

Recovery recover(const sparql::ParseContext& context, std::size_t begin, std::size_t mistake) {
  const std::string_view text = context.text;
  const sparql::Scanner scanner(text, context.file);
  const std::size_t indentation = begin - (text.rfind('\n', begin) + 1);
  Recovery recovery{declared_name(scanner, begin), text.size()};
  for (std::size_t end = text.find('\n', begin); end < text.size(); end = text.find('\n', end + 1)) {
    const std::size_t at = std::min(text.find_first_not_of(" \t", end + 1), text.size());
    if (at < mistake || at - (end + 1) > indentation) continue;
    if (is_statement_keyword(scanner, at) && !starts_window(scanner, at)) {
      recovery.next = at;
      break;
    }
  }
  return recovery;
}

}  // namespace semcep::patterns::syntax
