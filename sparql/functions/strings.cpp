#include "sparql/functions/strings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cmath>
#include <cwctype>
#include <string>

#include <fmt/core.h>
#include <openssl/evp.h>

#include "model/diagnostic.h"
#include "model/text.h"
#include "sparql/functions/numbers.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::TermTable;
using model::Value;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

// Removes the first character of `text`, which is not empty, and returns its bytes.
std::string_view take_character(std::string_view& text) {
  const std::string_view character(text.begin(),
                                   std::find_if(text.begin() + 1, text.end(), starts_character));
  text.remove_prefix(character.size());
  return character;
}

// 0 if the bytes are not UTF-8.
char32_t code_point(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  const std::size_t length = std::countl_one(lead);
  if (character.size() != std::max<std::size_t>(length, 1) || length == 1 || length > 4) return 0;
  char32_t point = lead & (0x7F >> length);
  for (const char byte : character.substr(1)) point = point << 6 | (byte & 0x3F);
  return point;
}

void append_utf8(std::string& out, char32_t point) {
  const int following = (point >= 0x80 ? 1 : 0) + (point >= 0x800 ? 1 : 0) + (point >= 0x10000 ? 1 : 0);
  out += static_cast<char>((following == 0 ? 0 : 0xFF80 >> following) | point >> 6 * following);
  for (int rest = following - 1; rest >= 0; --rest)
    out += static_cast<char>(0x80 | (point >> 6 * rest & 0x3F));
}

char32_t with_case(char32_t point, bool upper) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) return upper ? std::towupper(point) : std::towlower(point);
  return upper ? towupper_l(point, unicode) : towlower_l(point, unicode);
}

std::string with_case(std::string_view text, bool upper) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = take_character(text);
    const char32_t point = code_point(character);
    if (point == 0) {
      result += character;
    } else if (upper && point == U'ß') {
      result += "SS";
    } else {
      append_utf8(result, with_case(point, upper));
    }
  }
  return result;
}

// As fn:substring: the characters whose position, from 1, is in [round(start), round(start) + round(length)).
Value substring(Text source, std::span<const Value> bounds, TermTable& terms) {
  std::array<double, 2> rounded{};
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const auto number = as_number(bounds[i], terms);
    if (!number) return {};
    rounded.at(i) = std::floor(number->value.to_double() + 0.5);
  }
  const double end = bounds.size() == 2 ? rounded[0] + rounded[1] : HUGE_VAL;
  std::string result;
  for (double position = 1; !source.text.empty() && position < end; ++position) {
    const std::string_view character = take_character(source.text);
    if (position >= rounded[0]) result += character;
  }
  return text_value({result, source.language}, terms);
}

// `ucschar` of RFC 3987: the characters beyond ASCII that an IRI may hold as they are.
bool is_iri_character(char32_t point) {
  if (point > 0xFFFF)
    return (point & 0xFFFF) < 0xFFFE && (point < 0xE0000 || (point >= 0xE1000 && point < 0xF0000));
  return (point >= 0xA0 && point < 0xD800) || (point >= 0xF900 && point < 0xFDD0) ||
         (point >= 0xFDF0 && point < 0xFFF0);
}

// `for_iri` gives the IRI-safe form of R2RML.
std::string encoded_for_uri(std::string_view text, bool for_iri) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = take_character(text);
    const bool is_kept = for_iri && is_iri_character(code_point(character));
    for (const char c : character) {
      const char lower = model::to_lower(c);
      if (is_kept || (lower >= 'a' && lower <= 'z') || model::is_digit(c) || c == '-' || c == '_' ||
          c == '.' || c == '~') {
        result += c;
      } else {
        result += fmt::format("%{:02X}", static_cast<unsigned char>(c));
      }
    }
  }
  return result;
}

Value concatenation(std::span<const Value> arguments, TermTable& terms) {
  std::string result;
  std::string_view language = arguments.empty() ? "" : terms.language(arguments.front());
  for (const Value argument : arguments) {
    const auto part = as_text(argument, terms);
    if (!part) return {};
    check_growth(result += part->text, "CONCAT");
    if (part->language != language) language = {};
  }
  return text_value({result, language}, terms);
}

// Basic filtering of RFC 4647.
bool language_matches(std::string_view tag, std::string_view range) {
  if (range == "*") return !tag.empty();
  return model::equal_ignoring_case(tag.substr(0, range.size()), range) &&
         (tag.size() == range.size() || tag[range.size()] == '-');
}

Value search(Function function, Text source, Value sought_value, TermTable& terms) {
  const auto sought = as_text(sought_value, terms);
  if (!sought || !(sought->language.empty() || sought->language == source.language)) return {};
  if (function == Function::kStrStarts) return Value::boolean(source.text.starts_with(sought->text));
  if (function == Function::kStrEnds) return Value::boolean(source.text.ends_with(sought->text));
  const std::size_t at = source.text.find(sought->text);
  if (function == Function::kContains) return Value::boolean(at != std::string_view::npos);
  if (at == std::string_view::npos) return terms.string("");
  const bool before = function == Function::kStrBefore;
  return text_value(
      {before ? source.text.substr(0, at) : source.text.substr(at + sought->text.size()), source.language},
      terms);
}

Value digest(const EVP_MD* algorithm, Text source, TermTable& terms) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned length = 0;
  if (!source.language.empty() ||
      EVP_Digest(source.text.data(), source.text.size(), bytes.data(), &length, algorithm, nullptr) != 1) {
    return {};
  }
  std::string hex;
  for (const unsigned char byte : std::span(bytes).first(length)) hex += fmt::format("{:02x}", byte);
  return terms.string(hex);
}

}  // namespace

std::optional<Text> as_text(Value value, const TermTable& terms) {
  const std::string_view language = terms.language(value);
  if (value.kind() != Kind::kString && language.empty()) return std::nullopt;
  return Text{terms.text(value), language};
}

Value text_value(Text text, TermTable& terms) {
  return text.language.empty() ? terms.string(text.text) : terms.tagged(text.text, text.language);
}

void check_growth(std::string_view text, std::string_view function) {
  constexpr std::size_t kMostMebibytes = 64;
  if (text.size() <= kMostMebibytes << 20) return;
  throw model::DataError(std::string(function) + " makes a string of more than " +
                         std::to_string(kMostMebibytes) + " MiB");
}

Value call_on_strings(Function function, std::span<const Value> arguments, TermTable& terms) {
  if (function == Function::kConcat) return concatenation(arguments, terms);
  const auto source = as_text(arguments[0], terms);
  if (!source) return {};
  switch (function) {
    case Function::kStrLen: return Value::integer(std::ranges::count_if(source->text, starts_character));
    case Function::kSubstr: return substring(*source, arguments.subspan(1), terms);
    case Function::kUcase:
    case Function::kLcase:
      return text_value({with_case(source->text, function == Function::kUcase), source->language}, terms);
    case Function::kEncodeForUri:  // only the IRI templates of programs pass a second argument
      return terms.string(encoded_for_uri(source->text, arguments.size() > 1));
    case Function::kLangMatches:
      if (arguments[0].kind() != Kind::kString || arguments[1].kind() != Kind::kString) return {};
      return Value::boolean(language_matches(source->text, terms.text(arguments[1])));
    case Function::kMd5: return digest(EVP_md5(), *source, terms);
    case Function::kSha1: return digest(EVP_sha1(), *source, terms);
    case Function::kSha256: return digest(EVP_sha256(), *source, terms);
    case Function::kSha384: return digest(EVP_sha384(), *source, terms);
    case Function::kSha512: return digest(EVP_sha512(), *source, terms);
    default: return search(function, *source, arguments[1], terms);
  }
}

}  // namespace semcep::sparql
