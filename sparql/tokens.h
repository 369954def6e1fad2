// The tokens of SPARQL 1.1 (section 19.8) and the three that the pattern language adds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/diagnostic.h"
#include "model/text.h"
#include "model/time.h"

namespace semcep::sparql {

constexpr bool is_ascii_letter(char c) { return model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z'; }

struct Token {
  std::size_t end = 0;  // the offset just past it
  std::string value;    // without its delimiters, and with escapes resolved
};

// Each method looks for one kind of token exactly at `at`, and is empty if none starts there.
// A token that starts and is malformed, such as a string with no end, throws model::SyntaxError.
class Scanner {
 public:
  Scanner(std::string_view text, std::uint32_t file) : text_(text), file_(file) {}

  // The offset of the next token, past space and comments.
  [[nodiscard]] std::size_t skip(std::size_t at) const;

  [[nodiscard]] bool starts_with(std::size_t at, char mark) const { return peek(at) == mark; }
  // `word` in any case, where it is not the start of a longer name or of a prefixed name.
  [[nodiscard]] std::optional<Token> keyword(std::size_t at, std::string_view word) const;
  // Letters, digits and `_`, not starting with a digit.
  [[nodiscard]] std::optional<Token> word(std::size_t at) const;
  // A word, or any text in backticks.
  [[nodiscard]] std::optional<Token> name(std::size_t at) const;
  // Two names with a dot between them.
  [[nodiscard]] std::optional<Token> attribute(std::size_t at) const;

  [[nodiscard]] std::optional<Token> iri(std::size_t at) const;            // `<...>`, not yet resolved
  [[nodiscard]] std::optional<Token> prefixed_name(std::size_t at) const;  // split it at its first colon
  [[nodiscard]] std::optional<Token> blank_label(std::size_t at) const;
  [[nodiscard]] std::optional<Token> variable(std::size_t at) const;  // `?name` or `$name`
  [[nodiscard]] std::optional<Token> string(std::size_t at) const;
  [[nodiscard]] std::optional<Token> language(std::size_t at) const;
  // An integer, decimal or double, with its sign if it has one.
  [[nodiscard]] std::optional<Token> number(std::size_t at) const;
  // `10m`, `2 minutes` or `PT5M`: a text that model::parse_duration accepts.
  [[nodiscard]] std::optional<Token> duration(std::size_t at) const;

  [[nodiscard]] model::Span span(std::size_t begin, std::size_t end) const {
    return {file_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  // "expected WHAT, found ...", about the next token after `at`.
  [[nodiscard]] model::SyntaxError expected(std::size_t at, std::string_view what,
                                            std::string hint = {}) const;

 private:
  struct CodePoint {
    char32_t value = 0;
    std::size_t length = 0;  // in bytes; 0 at the end of the text and where it is malformed
  };
  enum class NameKind : std::uint8_t { kWord, kVariable, kPrefix, kLabel, kLocal };

  [[nodiscard]] char peek(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  [[nodiscard]] CodePoint code_point(std::size_t at) const;
  [[nodiscard]] std::size_t past_digits(std::size_t at) const;
  [[nodiscard]] std::size_t past_exponent(std::size_t at) const;
  [[nodiscard]] std::size_t past_token(std::size_t at) const;
  [[nodiscard]] Token name_of_kind(std::size_t at, NameKind kind) const;
  std::size_t append_local_escape(std::string& out, std::size_t at) const;
  std::size_t append_string_character(std::string& out, std::size_t at) const;
  [[noreturn]] void fail(std::size_t begin, std::size_t end, std::string message, std::string hint) const;

  std::string_view text_;
  std::uint32_t file_;
};

// xsd:integer, xsd:decimal or xsd:double, as the spelling of a number token says.
std::string_view number_datatype(std::string_view number);

}  // namespace semcep::sparql
