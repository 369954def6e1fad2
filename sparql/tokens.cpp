#include "sparql/tokens.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::sparql {
namespace {

using model::is_digit;

constexpr bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
constexpr bool is_hex(char c) { return is_digit(c) || is_one_of(model::to_lower(c), "abcdef"); }
constexpr bool is_scalar(char32_t c) { return c <= 0x10FFFF && (c < 0xD800 || c > 0xDFFF); }

// PN_CHARS_BASE
bool is_letter(char32_t c) {
  if (c < 0x80) return is_ascii_letter(static_cast<char>(c));
  // clang-format off
  static constexpr std::array<std::pair<char32_t, char32_t>, 12> kRanges{{
      {0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x2FF}, {0x370, 0x37D}, {0x37F, 0x1FFF}, {0x200C, 0x200D},
      {0x2070, 0x218F}, {0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD},
      {0x10000, 0xEFFFF}}};
  // clang-format on
  return std::ranges::any_of(kRanges, [c](auto range) { return c >= range.first && c <= range.second; });
}

bool starts_variable(char32_t c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); }

bool continues_word(char32_t c) {
  return starts_variable(c) || c == 0xB7 || (c >= 0x300 && c <= 0x36F) || c == 0x203F || c == 0x2040;
}

void append_utf8(std::string& out, char32_t c) {
  constexpr std::array<char32_t, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  int rest = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeads[rest] | c >> 6 * rest);
  while (rest-- > 0) out += static_cast<char>(0x80 | (c >> 6 * rest & 0x3F));
}

}  // namespace

// Reads UTF-8, or one of the escapes \uXXXX and \UXXXXXXXX.
Scanner::CodePoint Scanner::code_point(std::size_t at) const {
  if (at >= text_.size()) return {};
  if (peek(at) == '\\' && model::to_lower(peek(at + 1)) == 'u') {
    const std::size_t length = peek(at + 1) == 'u' ? 4 : 8;
    const std::string_view digits = text_.substr(at + 2, length);
    if (digits.size() < length || !std::ranges::all_of(digits, is_hex)) return {};
    std::uint32_t value = 0;
    std::from_chars(digits.data(), digits.data() + length, value, 16);
    return is_scalar(value) ? CodePoint{value, length + 2} : CodePoint{};
  }
  const auto lead = static_cast<unsigned char>(text_[at]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC0 || lead > 0xF4) return {};
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  char32_t value = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((peek(at + i) & 0xC0) != 0x80) return {};
    value = value << 6 | (peek(at + i) & 0x3F);
  }
  constexpr std::array<char32_t, 3> kSmallest{0x80, 0x800, 0x10000};
  return value >= kSmallest[length - 2] && is_scalar(value) ? CodePoint{value, length} : CodePoint{};
}

std::size_t Scanner::skip(std::size_t at) const {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (at == 0 && text_.starts_with(kByteOrderMark)) at = kByteOrderMark.size();
  while (is_one_of(peek(at), " \t\r\n#")) {
    at = peek(at) == '#' ? std::min(text_.find_first_of("\r\n", at), text_.size()) : at + 1;
  }
  return at;
}

// Appends the `%41` or `\-` of a local name and returns its length, or 0 if there is none.
std::size_t Scanner::append_local_escape(std::string& out, std::size_t at) const {
  if (peek(at) == '%' && is_hex(peek(at + 1)) && is_hex(peek(at + 2))) {
    out += text_.substr(at, 3);
    return 3;
  }
  if (peek(at) != '\\' || !is_one_of(peek(at + 1), "_~.-!$&'()*+,;=/?#@%")) return 0;
  out += peek(at + 1);
  return 2;
}

// The longest name of that kind, which may be empty.
Token Scanner::name_of_kind(std::size_t at, NameKind kind) const {
  const auto allows = [kind](char32_t c, bool first) {
    if (c == ':') return kind == NameKind::kLocal;
    if (c == '-' || c == '.') return !first && kind != NameKind::kWord && kind != NameKind::kVariable;
    if (!first) return continues_word(c);
    if (kind == NameKind::kPrefix) return is_letter(c);
    return kind == NameKind::kWord ? is_letter(c) || c == '_' : starts_variable(c);
  };
  // Each operand of `a-b-c-...` might start a prefix, so the search for its colon must end somewhere.
  constexpr std::size_t kLongestPrefix = 256;
  Token token{.end = at};
  std::size_t kept = 0;  // a name does not end with a dot
  while (kind != NameKind::kPrefix || token.value.size() < kLongestPrefix) {
    CodePoint next{.length = kind == NameKind::kLocal ? append_local_escape(token.value, at) : 0};
    if (next.length == 0) {
      next = code_point(at);
      if (!allows(next.value, token.value.empty())) break;
      append_utf8(token.value, next.value);
    }
    at += next.length;
    if (next.value == '.') continue;
    token.end = at;
    kept = token.value.size();
  }
  token.value.resize(kept);
  return token;
}

std::optional<Token> Scanner::keyword(std::size_t at, std::string_view word) const {
  if (at > text_.size() || !model::equal_ignoring_case(text_.substr(at, word.size()), word))
    return std::nullopt;
  if (continues_word(code_point(at + word.size()).value) || prefixed_name(at)) return std::nullopt;
  return Token{at + word.size(), std::string(text_.substr(at, word.size()))};
}

std::optional<Token> Scanner::word(std::size_t at) const {
  Token token = name_of_kind(at, NameKind::kWord);
  if (token.end == at) return std::nullopt;
  return token;
}

std::optional<Token> Scanner::name(std::size_t at) const {
  if (peek(at) != '`') return word(at);
  const std::size_t close = std::min(text_.find_first_of("`\r\n", at + 1), text_.size());
  if (peek(close) != '`') fail(at, close, "this name has no closing backtick", "close it on the same line");
  if (close == at + 1) fail(at, close + 1, "there is no name between these backticks", {});
  return Token{close + 1, std::string(text_.substr(at + 1, close - at - 1))};
}

std::optional<Token> Scanner::attribute(std::size_t at) const {
  const auto alias = name(at);
  if (!alias || peek(alias->end) != '.') return std::nullopt;
  const auto member = name(alias->end + 1);
  if (!member) return std::nullopt;
  return Token{member->end, alias->value + '.' + member->value};
}

std::optional<Token> Scanner::iri(std::size_t at) const {
  if (peek(at) != '<') return std::nullopt;
  std::string value;
  for (++at; peek(at) != '>';) {
    const CodePoint next = code_point(at);
    const bool forbidden = next.length == 1 && (next.value <= ' ' || is_one_of(peek(at), "<\"{}|^`\\"));
    if (next.length == 0 || forbidden) return std::nullopt;  // the `<` may be an operator
    append_utf8(value, next.value);
    at += next.length;
  }
  return Token{at + 1, std::move(value)};
}

std::optional<Token> Scanner::prefixed_name(std::size_t at) const {
  const Token prefix = name_of_kind(at, NameKind::kPrefix);
  if (peek(prefix.end) != ':') return std::nullopt;
  const Token local = name_of_kind(prefix.end + 1, NameKind::kLocal);
  return Token{local.end, prefix.value + ':' + local.value};
}

std::optional<Token> Scanner::blank_label(std::size_t at) const {
  if (peek(at) != '_' || peek(at + 1) != ':') return std::nullopt;
  Token label = name_of_kind(at + 2, NameKind::kLabel);
  if (label.value.empty()) fail(at, at + 2, "this blank node has no label", "write _:name, or []");
  return label;
}

std::optional<Token> Scanner::variable(std::size_t at) const {
  if (!is_one_of(peek(at), "?$")) return std::nullopt;
  Token token = name_of_kind(at + 1, NameKind::kVariable);
  if (token.value.empty()) return std::nullopt;
  return token;
}

// Returns the length of the character or escape that it appended.
std::size_t Scanner::append_string_character(std::string& out, std::size_t at) const {
  constexpr std::string_view kEscapes = "tbnrf\"'\\";
  constexpr std::string_view kMeanings = "\t\b\n\r\f\"'\\";
  const CodePoint next = code_point(at);
  if (peek(at) == '\\' && next.length <= 1) {
    const std::size_t escape = kEscapes.find(peek(at + 1));
    if (escape == std::string_view::npos) {
      fail(at, at + 1 + code_point(at + 1).length, "this is no valid escape",
           R"(write a backslash as \\; the other escapes are \t \b \n \r \f \" \' \uXXXX and \UXXXXXXXX)");
    }
    out += kMeanings[escape];
    return 2;
  }
  if (next.length == 0) fail(at, at + 1, "this string is not valid UTF-8", "save the file as UTF-8");
  append_utf8(out, next.value);
  return next.length;
}

std::optional<Token> Scanner::string(std::size_t at) const {
  const char quote = peek(at);
  if (!is_one_of(quote, "\"'")) return std::nullopt;
  const bool is_long = peek(at + 1) == quote && peek(at + 2) == quote;
  const std::string_view delimiter = text_.substr(at, is_long ? 3 : 1);
  std::string value;
  std::size_t next = at + delimiter.size();
  while (!text_.substr(next).starts_with(delimiter)) {
    if (next == text_.size() || (!is_long && is_one_of(peek(next), "\r\n"))) {
      fail(at, next, "this string has no end",
           fmt::format("close it with {}{}", delimiter, is_long ? "" : " on the same line"));
    }
    next += append_string_character(value, next);
  }
  return Token{next + delimiter.size(), std::move(value)};
}

std::optional<Token> Scanner::language(std::size_t at) const {
  if (peek(at) != '@' || !is_ascii_letter(peek(at + 1))) return std::nullopt;
  const auto is_alphanumeric = [](char c) { return is_ascii_letter(c) || is_digit(c); };
  std::size_t end = at + 1;
  while (is_ascii_letter(peek(end))) ++end;
  while (peek(end) == '-' && is_alphanumeric(peek(end + 1))) {
    for (++end; is_alphanumeric(peek(end));) ++end;
  }
  return Token{end, std::string(text_.substr(at + 1, end - at - 1))};
}

std::size_t Scanner::past_digits(std::size_t at) const {
  while (is_digit(peek(at))) ++at;
  return at;
}

std::size_t Scanner::past_exponent(std::size_t at) const {
  if (!is_one_of(peek(at), "eE")) return at;
  const std::size_t digits = at + (is_one_of(peek(at + 1), "+-") ? 2 : 1);
  return is_digit(peek(digits)) ? past_digits(digits) : at;
}

std::optional<Token> Scanner::number(std::size_t at) const {
  const std::size_t digits = at + (is_one_of(peek(at), "+-") ? 1 : 0);
  std::size_t end = past_digits(digits);
  if (peek(end) == '.' && (is_digit(peek(end + 1)) || (end > digits && past_exponent(end + 1) > end + 1))) {
    end = past_digits(end + 1);
  }
  if (end == digits) return std::nullopt;
  end = past_exponent(end);
  return Token{end, std::string(text_.substr(at, end - at))};
}

std::optional<Token> Scanner::duration(std::size_t at) const {
  std::size_t end = at;
  if (peek(at) == 'P') {
    if (prefixed_name(at) || attribute(at)) return std::nullopt;
    end = name_of_kind(at, NameKind::kWord).end;
    if (peek(end) == '.' && is_digit(peek(end - 1))) end = name_of_kind(end + 1, NameKind::kVariable).end;
  } else if (is_digit(peek(at))) {
    const std::size_t amount_end = number(at)->end;
    for (end = amount_end; is_one_of(peek(end), " \t");) ++end;
    // In `(2 m.size)` and `(2 s:x)` the letter is no unit.
    if (end > amount_end && (prefixed_name(end) || attribute(end))) return std::nullopt;
    end = name_of_kind(end, NameKind::kWord).end;
  }
  if (end == at || !model::parse_duration(text_.substr(at, end - at))) return std::nullopt;
  return Token{end, std::string(text_.substr(at, end - at))};
}

std::size_t Scanner::past_token(std::size_t at) const {
  for (const auto method :
       {&Scanner::iri, &Scanner::blank_label, &Scanner::prefixed_name, &Scanner::attribute, &Scanner::name,
        &Scanner::variable, &Scanner::string, &Scanner::duration, &Scanner::number}) {
    if (const auto token = (this->*method)(at)) return token->end;
  }
  for (const std::string_view pair : {"&&", "||", "!=", "<=", ">=", "^^", "->"}) {
    if (text_.substr(at).starts_with(pair)) return at + pair.size();
  }
  return at + code_point(at).length;
}

model::SyntaxError Scanner::expected(std::size_t at, std::string_view what, std::string hint) const {
  constexpr std::size_t kLongestQuote = 40;
  std::size_t begin = skip(at);
  std::size_t end = 0;
  std::string found;
  if (begin >= text_.size()) {
    // Points just past the last line that has something on it.
    begin = end = text_.find_last_not_of(" \t\r\n") + 1;
    found = "the end of the text";
  } else if (end = past_token(begin); end == begin) {
    found = peek(end++) == '\\' ? "a malformed escape" : "a byte that is not UTF-8";
  } else {
    found = fmt::format("'{}'", model::printable(text_.substr(begin, end - begin), kLongestQuote));
  }
  return model::SyntaxError({.span = span(begin, end),
                             .message = fmt::format("expected {}, found {}", what, found),
                             .hint = std::move(hint)});
}

void Scanner::fail(std::size_t begin, std::size_t end, std::string message, std::string hint) const {
  throw model::SyntaxError(
      {.span = span(begin, end), .message = std::move(message), .hint = std::move(hint)});
}

std::string_view number_datatype(std::string_view number) {
  if (number.find_first_of("eE") != std::string_view::npos) return model::xsd::kDouble;
  return number.find('.') != std::string_view::npos ? model::xsd::kDecimal : model::xsd::kInteger;
}

}  // namespace semcep::sparql
