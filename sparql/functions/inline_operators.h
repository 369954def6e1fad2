// The operators' common cases, which need no term table. Each is unbound where it does not apply.
#pragma once

#include <cstdint>

#include "model/value.h"
#include "sparql/function.h"

namespace semcep::sparql {

template <typename Operand>
[[gnu::always_inline]] constexpr bool relation_holds(Function op, Operand left, Operand right) {
  switch (op) {
    case Function::kEqual: return left == right;
    case Function::kNotEqual: return left != right;
    case Function::kLess: return left < right;
    case Function::kLessOrEqual: return left <= right;
    case Function::kGreater: return left > right;
    default: return left >= right;
  }
}

constexpr double calculate_real(Function op, double left, double right) {
  switch (op) {
    case Function::kAdd: return left + right;
    case Function::kSubtract: return left - right;
    case Function::kMultiply: return left * right;
    default: return left / right;
  }
}

// Gives both the finer scale; false if that overflows.
constexpr bool align_inline(model::Decimal& left, model::Decimal& right) {
  for (; left.scale < right.scale; ++left.scale) {
    if (__builtin_mul_overflow(left.units, 10, &left.units)) return false;
  }
  for (; right.scale < left.scale; ++right.scale) {
    if (__builtin_mul_overflow(right.units, 10, &right.units)) return false;
  }
  return true;
}

// False if it overflows, and for kDivide.
constexpr bool calculate_units(Function op, std::int64_t left, std::int64_t right, std::int64_t& result) {
  switch (op) {
    case Function::kAdd: return !__builtin_add_overflow(left, right, &result);
    case Function::kSubtract: return !__builtin_sub_overflow(left, right, &result);
    case Function::kMultiply: return !__builtin_mul_overflow(left, right, &result);
    default: return false;
  }
}

constexpr model::Value calculate_decimals(Function op, model::Decimal left, model::Decimal right) {
  if (op != Function::kMultiply && !align_inline(left, right)) return {};
  model::Decimal result{.scale = op == Function::kMultiply ? left.scale + right.scale : left.scale};
  const bool fits =
      result.scale <= model::Decimal::kMaxScale && calculate_units(op, left.units, right.units, result.units);
  return fits ? model::Value::decimal(result) : model::Value();
}

[[gnu::always_inline]] constexpr model::Value compare_inline(Function op, model::Value left,
                                                             model::Value right) {
  using model::Kind;
  using model::Value;
  const Kind kind = left.kind();
  if (kind == right.kind()) {
    if (kind == Kind::kDouble) return Value::boolean(relation_holds(op, left.as_double(), right.as_double()));
    if (kind == Kind::kInteger || kind == Kind::kDateTime || kind == Kind::kDuration ||
        kind == Kind::kBoolean)
      return Value::boolean(relation_holds(op, left.as_integer(), right.as_integer()));
    if ((kind == Kind::kString || kind == Kind::kIri) &&
        (op == Function::kEqual || op == Function::kNotEqual))
      return Value::boolean(relation_holds(op, left.id(), right.id()));
  }
  if (!left.is_number() || !right.is_number()) return {};
  if (kind == Kind::kDouble || right.kind() == Kind::kDouble)
    return Value::boolean(relation_holds(op, left.to_double(), right.to_double()));
  model::Decimal first = left.as_decimal();
  model::Decimal second = right.as_decimal();
  return align_inline(first, second) ? Value::boolean(relation_holds(op, first.units, second.units))
                                     : Value();
}

[[gnu::always_inline]] constexpr model::Value calculate_inline(Function op, model::Value left,
                                                               model::Value right) {
  using model::Kind;
  using model::Value;
  const auto either_is = [&](Kind kind) { return left.kind() == kind || right.kind() == kind; };
  const bool are_numbers = left.is_number() && right.is_number();
  if (are_numbers && either_is(Kind::kDouble))
    return Value::real(calculate_real(op, left.to_double(), right.to_double()));
  if (are_numbers && either_is(Kind::kDecimal))
    return calculate_decimals(op, left.as_decimal(), right.as_decimal());
  std::int64_t result = 0;
  if (!calculate_units(op, left.as_integer(), right.as_integer(), result)) return {};
  if (are_numbers) return Value::integer(result);
  if (left.kind() != Kind::kDateTime || result == model::kDawn || result == model::kForever) return {};
  if (right.kind() == Kind::kDateTime && op == Function::kSubtract) return Value::duration(result);
  if (right.kind() == Kind::kDuration && op != Function::kMultiply) return Value::date_time(result);
  return {};
}

}  // namespace semcep::sparql
