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

constexpr bool promote_to_double(model::Value left, model::Value right) {
  return (left.kind() == model::Kind::kDouble && right.is_number()) ||
         (right.kind() == model::Kind::kDouble && left.is_number());
}

[[gnu::always_inline]] constexpr model::Value compare_inline(Function op, model::Value left,
                                                             model::Value right) {
  using model::Kind;
  using model::Value;
  if (promote_to_double(left, right))
    return Value::boolean(relation_holds(op, left.to_double(), right.to_double()));
  const Kind kind = left.kind();
  if (kind != right.kind()) return {};
  if (kind == Kind::kInteger || kind == Kind::kDateTime || kind == Kind::kDuration || kind == Kind::kBoolean)
    return Value::boolean(relation_holds(op, left.as_integer(), right.as_integer()));
  if ((kind == Kind::kString || kind == Kind::kIri) && (op == Function::kEqual || op == Function::kNotEqual))
    return Value::boolean(relation_holds(op, left.id(), right.id()));
  return {};
}

[[gnu::always_inline]] constexpr model::Value calculate_inline(Function op, model::Value left,
                                                               model::Value right) {
  using model::Kind;
  using model::Value;
  if (promote_to_double(left, right))
    return Value::real(calculate_real(op, left.to_double(), right.to_double()));
  if (op == Function::kDivide) return {};
  std::int64_t result = 0;
  const bool overflows =
      op == Function::kAdd        ? __builtin_add_overflow(left.as_integer(), right.as_integer(), &result)
      : op == Function::kSubtract ? __builtin_sub_overflow(left.as_integer(), right.as_integer(), &result)
                                  : __builtin_mul_overflow(left.as_integer(), right.as_integer(), &result);
  if (overflows) return {};
  if (left.kind() == Kind::kInteger && right.kind() == Kind::kInteger) return Value::integer(result);
  if (left.kind() != Kind::kDateTime || result == model::kDawn || result == model::kForever) return {};
  if (right.kind() == Kind::kDateTime && op == Function::kSubtract) return Value::duration(result);
  if (right.kind() == Kind::kDuration && op != Function::kMultiply) return Value::date_time(result);
  return {};
}

}  // namespace semcep::sparql
