#include "patterns/syntax/recovery.h"

#include <algorithm>
#include <array>

#include "sparql/tokens.h"

namespace semcep::patterns::syntax {
namespace {

constexpr std::array kStatementKeywords = {"BASE",      "PREFIX", "PARAM", "INCLUDE",
                                           "KNOWLEDGE", "STREAM", "EVENT"};

std::string declared_name(const sparql::Scanner& scanner, std::size_t begin) try {
  const auto keyword = scanner.word(begin);
  const auto name = keyword ? scanner.name(scanner.skip(keyword->end)) : std::nullopt;
  if (!name) return {};
  return scanner.keyword(begin, "PARAM") ? "$" + name->value : name->value;
} catch (const model::SyntaxError&) {
  return {};  // the name itself is the mistake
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
    if (std::ranges::any_of(kStatementKeywords,
                            [&](auto word) { return scanner.keyword(at, word).has_value(); })) {
      recovery.next = at;
      break;
    }
  }
  return recovery;
}

}  // namespace semcep::patterns::syntax
