#include "sparql/functions/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include <boost/multiprecision/cpp_int.hpp>

#include "model/lexical.h"
#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/functions/inline_operators.h"

namespace semcep::sparql {
namespace {

using model::Decimal;
using model::Kind;
using model::TermTable;
using model::Value;

// Holds any product of two inline numbers, without allocating.
__extension__ using Wide = __int128;
using Big =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr std::size_t kMaxDigits = 1000;

// units / 10^scale
template <typename Units>
struct Exact {
  Units units = 0;
  int scale = 0;
};

template <typename Units>
Units power_of_ten(int exponent) {
  Units power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

template <typename Units>
Units magnitude(const Units& units) {
  return units < 0 ? -units : units;
}

template <typename Units>
bool fits_inline(const Units& units) {
  return units >= std::numeric_limits<std::int64_t>::min() &&
         units <= std::numeric_limits<std::int64_t>::max();
}

Exact<Wide> wide(const Number& number) {
  return {number.value.as_integer(), number.value.as_decimal().scale};
}

// Takes well-formed digits, with a sign and a point or without.
Exact<Big> parse_big(std::string_view text) {
  Exact<Big> number;
  for (const char c : text) {
    if (model::is_digit(c)) number.units = number.units * 10 + (c - '0');
  }
  if (const auto point = text.find('.'); point != std::string_view::npos)
    number.scale = static_cast<int>(text.size() - point - 1);
  if (text.starts_with('-')) number.units = -number.units;
  return number;
}

Exact<Big> big(const Number& number) {
  if (!number.digits.empty()) return parse_big(number.digits);
  return {number.value.as_integer(), number.value.as_decimal().scale};
}

template <typename Units>
void align(Exact<Units>& left, Exact<Units>& right) {
  const int scale = std::max(left.scale, right.scale);
  left = {left.units * power_of_ten<Units>(scale - left.scale), scale};
  right = {right.units * power_of_ten<Units>(scale - right.scale), scale};
}

template <typename Units>
std::partial_ordering compare_exact(Exact<Units> left, Exact<Units> right) {
  align(left, right);
  if (left.units == right.units) return std::partial_ordering::equivalent;
  return left.units < right.units ? std::partial_ordering::less : std::partial_ordering::greater;
}

// To `scale` places, with halves away from zero.
template <typename Units>
Exact<Units> rounded(const Exact<Units>& number, int scale) {
  if (number.scale <= scale) return number;
  const auto unit = power_of_ten<Units>(number.scale - scale);
  const Units half = unit / 2;
  return {(number.units + (number.units < 0 ? -half : half)) / unit, scale};
}

// Unbound if the whole part does not fit.
template <typename Units>
Value inline_value(const Exact<Units>& number, NumberType type) {
  for (int scale = std::min(number.scale, Decimal::kMaxScale); scale >= 0; --scale) {
    const Units units = rounded(number, scale).units;
    if (!fits_inline(units)) continue;
    const auto narrow = static_cast<std::int64_t>(units);
    return type == NumberType::kInteger ? Value::integer(narrow) : Value::decimal({narrow, scale});
  }
  return {};
}

Value big_value(const Exact<Big>& exact, NumberType type, TermTable& terms) {
  if (const Value value = inline_value(exact, type); value.is_bound()) return value;
  const Exact<Big> number = rounded(exact, Decimal::kMaxScale);
  std::string text = number.units.str();
  if (text.size() > kMaxDigits) return {};
  if (type == NumberType::kInteger) return terms.literal(text, model::xsd::kInteger);
  text.insert(text.size() - number.scale, ".");
  text.erase(text.find_last_not_of('0') + 1);
  return terms.literal(text.ends_with('.') ? text + '0' : text, model::xsd::kDecimal);
}

// Each has more places than an inline result keeps.
Exact<Wide> quotient(Exact<Wide> left, const Exact<Wide>& right) {
  const auto limit = power_of_ten<Wide>(37);
  for (; magnitude(left.units) < limit && left.scale - right.scale <= Decimal::kMaxScale; ++left.scale)
    left.units *= 10;
  return {left.units / right.units, left.scale - right.scale};
}

Exact<Big> quotient(const Exact<Big>& left, const Exact<Big>& right) {
  constexpr int kPlaces = Decimal::kMaxScale + 1;
  return {left.units * power_of_ten<Big>(right.scale + kPlaces) / right.units, left.scale + kPlaces};
}

template <typename Units>
Exact<Units> calculate_exact(Function op, Exact<Units> left, Exact<Units> right) {
  if (op == Function::kMultiply) return {left.units * right.units, left.scale + right.scale};
  if (op == Function::kDivide) return quotient(left, right);
  align(left, right);
  return {op == Function::kAdd ? left.units + right.units : left.units - right.units, left.scale};
}

template <typename Units>
Exact<Units> transform_exact(Function op, const Exact<Units>& number) {
  const auto unit = power_of_ten<Units>(number.scale);
  const auto floor = [&unit](const Units& units) -> Units {
    return units / unit - (units % unit < 0 ? 1 : 0);
  };
  switch (op) {
    case Function::kNegate: return {-number.units, number.scale};
    case Function::kAbs: return {magnitude(number.units), number.scale};
    case Function::kRound: return {floor(number.units + unit / 2), 0};
    case Function::kCeil: return {-floor(-number.units), 0};
    case Function::kFloor: return {floor(number.units), 0};
    default: return number;
  }
}

double transform_real(Function op, double number) {
  const double floor = std::floor(number);
  switch (op) {
    case Function::kNegate: return -number;
    case Function::kAbs: return std::abs(number);
    case Function::kRound: return std::copysign(number - floor >= 0.5 ? floor + 1 : floor, number);
    case Function::kCeil: return std::ceil(number);
    case Function::kFloor: return floor;
    default: return number;
  }
}

double with_digits_of(float number) {
  if (!std::isfinite(number)) return number;
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific).ptr;
  return *model::parse_double({text.data(), end});
}

Value real_value(double number, NumberType type, TermTable& terms) {
  if (type == NumberType::kDouble) return Value::real(number);
  const Value widened = Value::real(with_digits_of(static_cast<float>(number)));
  return terms.literal(model::canonical_text(widened), model::xsd::kFloat);
}

Exact<Big> exact_of_real(double number) {
  std::array<char, 400> text{};  // the least double has 324 places
  return parse_big(
      {text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr});
}

bool is_too_long(const Number& number) { return number.digits.size() > kMaxDigits; }

}  // namespace

std::optional<Number> as_number(Value value, const TermTable& terms) {
  const Value meaning = terms.denoted(value);
  if (meaning.kind() == Kind::kInteger) return Number{NumberType::kInteger, meaning};
  if (meaning.kind() == Kind::kDecimal) return Number{NumberType::kDecimal, meaning};
  if (meaning.kind() != Kind::kDouble) return std::nullopt;
  const std::string_view datatype = terms.datatype(value);
  if (!value.is_interned() || datatype == model::xsd::kDouble) return Number{NumberType::kDouble, meaning};
  if (datatype == model::xsd::kFloat)
    return Number{NumberType::kFloat, Value::real(with_digits_of(static_cast<float>(meaning.as_double())))};
  const NumberType type = datatype == model::xsd::kDecimal ? NumberType::kDecimal : NumberType::kInteger;
  return Number{type, meaning, terms.text(value)};
}

std::partial_ordering compare_numbers(const Number& left, const Number& right) {
  if (!left.is_exact() || !right.is_exact() || is_too_long(left) || is_too_long(right))
    return left.value.to_double() <=> right.value.to_double();
  if (left.digits.empty() && right.digits.empty()) return compare_exact(wide(left), wide(right));
  return compare_exact(big(left), big(right));
}

Value calculate_numbers(Function op, const Number& left, const Number& right, TermTable& terms) {
  const NumberType type = std::max(
      {left.type, right.type, op == Function::kDivide ? NumberType::kDecimal : NumberType::kInteger});
  if (type >= NumberType::kFloat) {
    const auto promoted = [type](const Number& number) -> double {
      return type == NumberType::kFloat ? static_cast<float>(number.value.to_double())
                                        : number.value.to_double();
    };
    return real_value(calculate_real(op, promoted(left), promoted(right)), type, terms);
  }
  if ((op == Function::kDivide && right.value.to_double() == 0) || is_too_long(left) || is_too_long(right))
    return {};
  if (left.digits.empty() && right.digits.empty()) {
    const Value result = inline_value(calculate_exact(op, wide(left), wide(right)), type);
    if (result.is_bound()) return result;
  }
  return big_value(calculate_exact(op, big(left), big(right)), type, terms);
}

Value transform_number(Function op, const Number& number, TermTable& terms) {
  if (!number.is_exact()) return real_value(transform_real(op, number.value.as_double()), number.type, terms);
  if (is_too_long(number)) return {};
  if (number.digits.empty()) {
    const Value result = inline_value(transform_exact(op, wide(number)), number.type);
    if (result.is_bound()) return result;
  }
  return big_value(transform_exact(op, big(number)), number.type, terms);
}

Value convert_number(const Number& number, NumberType type, TermTable& terms) {
  const double real = number.value.to_double();
  if (type >= NumberType::kFloat) return real_value(real, type, terms);
  if (number.is_exact() ? is_too_long(number) : !std::isfinite(real)) return {};
  Exact<Big> exact = number.is_exact() ? big(number) : exact_of_real(real);
  if (type == NumberType::kInteger) exact = {exact.units / power_of_ten<Big>(exact.scale), 0};
  return big_value(exact, type, terms);
}

}  // namespace semcep::sparql
