#include "connectors/cells/number_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::AttributeType;
using model::is_digit;
using model::Value;
using Words = std::initializer_list<std::string_view>;

constexpr std::string_view kMarkHint =
    R"(add FORMAT "1,234.5" to the attribute for a decimal point, or FORMAT "1.234,5" for a decimal comma)";
constexpr Problem kNoNumber{"is not a number"};
constexpr Problem kNoInteger{"is not a whole number", "declare the attribute DOUBLE or DECIMAL"};
constexpr Problem kTooLarge{"is too large for its type"};
constexpr Problem kOtherMark{"does not have the decimal mark of the other numbers", kMarkHint};
constexpr Problem kUnclearMark{"may have a decimal mark or a thousands separator, and no other number tells",
                               kMarkHint, true};

const Words kSpaces{" ", "\u00A0", "\u202F", "\u2009"};
const Words kApostrophes{"'", "’"};
const Words kMinusSigns{"-", "−"};
// A sign that ends with another stands before it.
const Words kCurrencies{"US$", "CA$", "AU$", "HK$", "NZ$", "MX$", "NT$", "C$",  "A$",  "R$",  "S$",  "$",
                        "€",   "£",   "CN¥", "¥",   "￥",  "₹",   "₩",   "₽",   "₺",   "₪",   "₴",   "₫",
                        "฿",   "円",  "元",  "zł",  "Kč",  "kr.", "kr",  "Fr.", "Rs.", "Rs",  "Ft",  "lei",
                        "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "CNY", "INR", "SEK", "NOK", "DKK",
                        "HKD", "SGD", "NZD", "PLN", "CZK", "HUF", "BRL", "MXN", "ZAR", "KRW"};

bool take_prefix(std::string_view& text, Words words) {
  const auto* found = std::ranges::find_if(words, [&](auto word) { return text.starts_with(word); });
  if (found != words.end()) text.remove_prefix(found->size());
  return found != words.end();
}

bool take_suffix(std::string_view& text, Words words) {
  const auto* found = std::ranges::find_if(words, [&](auto word) { return text.ends_with(word); });
  if (found != words.end()) text.remove_suffix(found->size());
  return found != words.end();
}

// A number without its ornaments.
struct Bare {
  std::string_view body;  // digits, marks and separators
  bool negative = false;
  int exponent = 0;
};

int take_magnitude(std::string_view& text) {
  if (take_suffix(text, {"K", "k"})) return 3;
  if (take_suffix(text, {"M"})) return 6;
  if (take_suffix(text, {"B", "bn"})) return 9;
  return take_suffix(text, {"T"}) ? 12 : 0;
}

std::optional<Bare> without_ornaments(std::string_view text) {
  Bare bare;
  const auto take_sign = [&] {
    bare.negative = take_prefix(text, kMinusSigns);
    return bare.negative || take_prefix(text, {"+"});
  };
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed) text = text.substr(1, text.size() - 2);
  bare.negative = bracketed;
  bool has_sign = bracketed || take_sign();
  if (!text.empty() && !is_digit(text.front()) && take_prefix(text, kCurrencies)) {
    take_prefix(text, kSpaces);
    has_sign = has_sign || take_sign();
  }
  if (!has_sign) bare.negative = take_suffix(text, kMinusSigns);  // as ledgers write it
  if (!text.empty() && !is_digit(text.back())) {
    if (take_suffix(text, kCurrencies) || take_suffix(text, {"%"})) take_suffix(text, kSpaces);
    bare.exponent = take_magnitude(text);
    if (bare.exponent != 0) {
      take_suffix(text, kSpaces);
      if (text.empty() || !is_digit(text.back())) return std::nullopt;  // `7203.T` is a ticker
    }
  }
  if (const auto* letter = std::ranges::find(text, 'e', model::to_lower); letter != text.end()) {
    const auto power = model::parse_integer({letter + 1, text.end()});
    if (!power || *power < -9999 || *power > 9999) return std::nullopt;
    bare.exponent += static_cast<int>(*power);
    text = {text.begin(), letter};
  }
  bare.body = text;
  return bare;
}

// digits * 10^exponent
struct Scaled {
  std::string digits;
  int exponent = 0;
};

std::size_t take_digits(std::string_view& text, std::string& digits) {
  const std::size_t count = std::ranges::find_if_not(text, is_digit) - text.begin();
  digits += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

// Groups have three digits; in India, all but the last have two.
std::optional<Scaled> read_with_mark(const Bare& bare, char mark) {
  std::string_view text = bare.body;
  Scaled number{.exponent = bare.exponent};
  std::size_t group = take_digits(text, number.digits);
  const bool may_group = group >= 1 && group <= 3 && number.digits.front() != '0';
  bool grouped = false;
  while (!text.empty() && text.front() != mark) {
    const bool separated = take_prefix(text, {mark == '.' ? "," : "."}) || take_prefix(text, kSpaces) ||
                           take_prefix(text, kApostrophes);
    if (!separated || !may_group) return std::nullopt;
    group = take_digits(text, number.digits);
    if (group != 3 && (group != 2 || mark != '.')) return std::nullopt;
    grouped = true;
  }
  if (grouped && group != 3) return std::nullopt;
  if (!text.empty()) {
    text.remove_prefix(1);
    number.exponent -= static_cast<int>(take_digits(text, number.digits));
  }
  if (!text.empty() || number.digits.empty()) return std::nullopt;
  return number;
}

Reading<Value> to_value(Scaled number, bool negative, AttributeType type) {
  std::string& text = number.digits;
  if (type == AttributeType::kDouble) {
    const double real = *model::parse_double(fmt::format("{}e{}", text, number.exponent));
    if (std::isinf(real)) return &kTooLarge;
    return Value::real(negative ? -real : real);
  }
  const std::size_t places = std::max(0, -number.exponent);
  text.append(std::max(0, number.exponent), '0');
  if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
  if (negative) text.insert(0, 1, '-');
  const std::size_t point = text.size() - places;
  if (type == AttributeType::kDecimal) {
    const auto decimal = model::parse_decimal(text.insert(point, 1, '.'));
    return decimal ? Reading(Value::decimal(*decimal)) : &kTooLarge;
  }
  if (text.find_first_not_of('0', point) != std::string::npos) return &kNoInteger;
  const auto integer = model::parse_integer(std::string_view(text).substr(0, point));
  return integer ? Reading(Value::integer(*integer)) : &kTooLarge;
}

// For `1,234` and `1.234`. kOpen or kUntold if it cannot be said.
Choice choose_mark(const Bare& bare, AttributeType type, PointHabit habit, Convention& mark,
                   std::size_t row) {
  const bool has_point = bare.body.find('.') != std::string_view::npos;
  const bool whole = type == AttributeType::kInteger && bare.exponent == 0;
  const bool surely_point = has_point ? habit == PointHabit::kDecimal && !whole : whole;
  if (surely_point)
    return mark.witness(Choice::kDecimalPoint, row) ? Choice::kDecimalPoint : Choice::kDecimalComma;
  const Choice choice = mark.ask();
  if (choice != Choice::kUntold || !has_point) return choice;
  if (!whole || habit == PointHabit::kDecimal) return Choice::kDecimalPoint;
  return habit == PointHabit::kGroups ? Choice::kDecimalComma : Choice::kUntold;
}

}  // namespace

bool means_missing(std::string_view text) {
  if (!text.empty() && is_digit(text.front())) return false;
  return std::ranges::any_of(
      Words{"",    "NA",  "N/A",      "#N/A", "<NA>", "n.a.", "null", "none", "NaN", "-NaN",
            "NaT", "\\N", "#N/A N/A", "#NV",  "#N/D", ".",    "-",    "--",   "–",   "—"},
      [&](std::string_view word) { return model::equal_ignoring_case(word, text); });
}

bool is_unit(std::string_view text) { return text == "%" || std::ranges::count(kCurrencies, text) != 0; }

Choice decimal_mark_of(const model::Attribute& attribute) {
  const std::size_t last = attribute.format.find_last_of(".,");
  if (last == std::string::npos) {
    throw model::UsageError(fmt::format("the FORMAT of '{}' shows no decimal mark", attribute.name),
                            std::string(kMarkHint));
  }
  return attribute.format[last] == '.' ? Choice::kDecimalPoint : Choice::kDecimalComma;
}

Reading<Value> read_number(std::string_view text, AttributeType type, PointHabit habit, Convention& mark,
                           std::size_t row) {
  if (means_missing(text)) return Value();
  const std::string utf8 = as_utf8(text);
  const auto bare = without_ornaments(utf8);
  if (!bare) return &kNoNumber;
  if (type == AttributeType::kDouble &&
      (model::equal_ignoring_case(bare->body, "inf") || model::equal_ignoring_case(bare->body, "infinity"))) {
    return Value::real(bare->negative ? -HUGE_VAL : HUGE_VAL);
  }
  const auto with_point = read_with_mark(*bare, '.');
  const bool has_mark = bare->body.find_first_of(".,") != std::string_view::npos;
  const auto with_comma = has_mark ? read_with_mark(*bare, ',') : std::nullopt;
  if (!with_point && !with_comma) return &kNoNumber;

  Choice choice = with_point ? Choice::kDecimalPoint : Choice::kDecimalComma;
  if (with_point && with_comma) {
    choice = choose_mark(*bare, type, habit, mark, row);
    if (choice == Choice::kOpen || choice == Choice::kUntold) return &kUnclearMark;
  } else if (has_mark && !mark.witness(choice, row)) {
    return &kOtherMark;
  }
  return to_value(choice == Choice::kDecimalPoint ? *with_point : *with_comma, bare->negative, type);
}

}  // namespace semcep::connectors
