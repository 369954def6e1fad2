#include "model/lexical.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::model {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct IntegerType {
  std::string_view name;
  double least;
  double greatest;
};

constexpr std::array<IntegerType, 13> kIntegerTypes{{
    {"integer", -kInfinity, kInfinity},
    {"nonNegativeInteger", 0, kInfinity},
    {"positiveInteger", 1, kInfinity},
    {"nonPositiveInteger", -kInfinity, 0},
    {"negativeInteger", -kInfinity, -1},
    {"long", -0x1p63, 0x1p63},
    {"int", -0x1p31, 0x1p31 - 1},
    {"short", -32768, 32767},
    {"byte", -128, 127},
    {"unsignedLong", 0, 0x1p64},
    {"unsignedInt", 0, 0x1p32 - 1},
    {"unsignedShort", 0, 65535},
    {"unsignedByte", 0, 255},
}};

const IntegerType* integer_type(std::string_view local_name) {
  const auto* found = std::ranges::find(kIntegerTypes, local_name, &IntegerType::name);
  return found == kIntegerTypes.end() ? nullptr : found;
}

std::string_view without_sign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

// A number that was too large for its own kind, provided that it has only the allowed characters.
Value approximated(std::string_view text, std::string_view allowed) {
  if (without_sign(text).find_first_not_of(allowed) != std::string_view::npos) return {};
  const auto number = parse_double(text);
  return number ? Value::real(*number) : Value();
}

Value integer_value(std::string_view text, const IntegerType& type) {
  const auto exact = parse_integer(text);
  const Value value = exact ? Value::integer(*exact) : approximated(text, "0123456789");
  const bool in_range =
      value.is_bound() && value.to_double() >= type.least && value.to_double() <= type.greatest;
  return in_range ? value : Value();
}

std::string decimal_text(Decimal number) {
  const auto magnitude = number.units < 0 ? -static_cast<std::uint64_t>(number.units) : number.units;
  std::string digits = fmt::format("{:0{}}", magnitude, number.scale + 1);
  digits.insert(digits.size() - number.scale, number.scale == 0 ? ".0" : ".");
  return number.units < 0 ? "-" + digits : digits;
}

std::string double_text(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "INF" : "-INF";
  const bool plain = number == 0 || (std::abs(number) >= 1e-6 && std::abs(number) < 1e6);
  std::array<char, 40> buffer{};
  const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, style).ptr);
  if (plain) return std::string(text);
  const std::string_view mantissa = text.substr(0, text.find('e'));
  return fmt::format("{}{}E{}", mantissa, mantissa.find('.') == std::string_view::npos ? ".0" : "",
                     *parse_integer(text.substr(mantissa.size() + 1)));
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const std::string_view digits = without_sign(text);
  if (digits.empty() || !is_digit(digits.front())) return std::nullopt;
  if (text.starts_with('+')) text = digits;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<Decimal> parse_decimal(std::string_view text) {
  Decimal number;
  bool in_fraction = false;
  bool full = false;
  bool has_digit = false;
  for (const char c : without_sign(text)) {
    if (c == '.' && !in_fraction) {
      in_fraction = true;
      continue;
    }
    if (!is_digit(c)) return std::nullopt;
    has_digit = true;
    if (full) continue;
    std::int64_t longer = 0;
    full = number.scale == Decimal::kMaxScale || __builtin_mul_overflow(number.units, 10, &longer) ||
           __builtin_add_overflow(longer, c - '0', &longer);
    if (!full) {
      number = {longer, number.scale + (in_fraction ? 1 : 0)};
    } else if (!in_fraction) {
      return std::nullopt;
    } else if (c >= '5' && number.units < std::numeric_limits<std::int64_t>::max()) {
      ++number.units;
    }
  }
  if (!has_digit) return std::nullopt;
  if (text.starts_with('-')) number.units = -number.units;
  return number;
}

std::optional<double> parse_double(std::string_view text) {
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  const std::string_view digits = without_sign(text);
  double number = kInfinity;
  if (digits != "INF") {
    if (digits.empty() || !(is_digit(digits.front()) || digits.front() == '.')) return std::nullopt;
    const auto [end, error] = fast_float::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) return std::nullopt;
  }
  return text.starts_with('-') ? -number : number;
}

bool is_integer_datatype(std::string_view datatype) {
  return datatype.starts_with(xsd::kPrefix) && integer_type(datatype.substr(xsd::kPrefix.size())) != nullptr;
}

Value literal_value(std::string_view text, std::string_view datatype) {
  if (!datatype.starts_with(xsd::kPrefix)) return {};
  const std::string_view type = datatype.substr(xsd::kPrefix.size());
  if (const IntegerType* integer = integer_type(type)) return integer_value(text, *integer);
  if (type == "decimal") {
    const auto number = parse_decimal(text);
    return number ? Value::decimal(*number) : approximated(text, "0123456789.");
  }
  if (type == "double" || type == "float") {
    const auto number = parse_double(text);
    return number ? Value::real(type == "float" ? static_cast<float>(*number) : *number) : Value();
  }
  if (type == "boolean") {
    if (text == "true" || text == "1") return Value::boolean(true);
    if (text == "false" || text == "0") return Value::boolean(false);
  } else if (type == "dateTime" || type == "dateTimeStamp") {
    if (const auto time = parse_date_time(text)) return Value::date_time(*time);
  } else if (type == "dayTimeDuration" || type == "duration") {
    if (const auto span = parse_iso_duration(text)) return Value::duration(*span);
  }
  return {};
}

std::string canonical_text(Value value) {
  switch (value.kind()) {
    case Kind::kBoolean: return value.as_boolean() ? "true" : "false";
    case Kind::kInteger: return std::to_string(value.as_integer());
    case Kind::kDecimal: return decimal_text(value.as_decimal());
    case Kind::kDouble: return double_text(value.as_double());
    case Kind::kDateTime: return format_time(value.as_time());
    case Kind::kDuration: return format_iso_duration(value.as_duration());
    default: return {};
  }
}

std::string_view inline_datatype(Kind kind) {
  switch (kind) {
    case Kind::kBoolean: return xsd::kBoolean;
    case Kind::kInteger: return xsd::kInteger;
    case Kind::kDecimal: return xsd::kDecimal;
    case Kind::kDouble: return xsd::kDouble;
    case Kind::kDateTime: return xsd::kDateTime;
    case Kind::kDuration: return xsd::kDayTimeDuration;
    default: return {};
  }
}

}  // namespace semcep::model
