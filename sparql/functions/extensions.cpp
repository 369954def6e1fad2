#include "sparql/functions/extensions.h"

#include <cmath>

#include "sparql/analysis.h"
#include "sparql/functions/tracking.h"
#include "sparql/operators.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::Value;

Value power_of_integer(std::int64_t base, std::int64_t exponent) {
  std::int64_t power = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1 && __builtin_mul_overflow(power, base, &power)) return {};
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return {};
  }
  return Value::integer(power);
}

Value on_integers(std::string_view name, std::int64_t left, std::int64_t right, model::TermTable& terms) {
  if (name == kPower && right >= 0) return power_of_integer(left, right);
  if (name == kPower) return left == 0 ? Value() : Value::integer(0);
  if (right == 0) return {};
  // The least integer has no inline negation.
  if (right == -1)
    return calculate(Function::kMultiply, Value::integer(left), Value::integer(name == kQuotient ? -1 : 0),
                     terms);
  return Value::integer(name == kQuotient ? left / right : left % right);
}

}  // namespace

Expression make_extension(std::string_view name, std::vector<Expression> arguments, model::TermTable& terms) {
  Expression call = make_call(Function::kExtension, std::move(arguments));
  call.constant = terms.iri(std::string(kExtensions).append(name));
  return call;
}

Value call_extension(Value iri, std::span<const Value> arguments, model::TermTable& terms) {
  const std::string_view name = terms.text(iri).substr(kExtensions.size());
  if (name != kQuotient && name != kRemainder && name != kPower && name != kTimeOfPoint)
    return call_tracking(name, arguments, terms);
  const Value left = terms.denoted(arguments[0]);
  const Value right = terms.denoted(arguments[1]);
  if (name == kTimeOfPoint) {
    model::Time time = 0;
    const bool fits = left.kind() == Kind::kInteger &&
                      !__builtin_mul_overflow(left.as_integer(), right.as_duration(), &time);
    return fits ? Value::date_time(time) : Value();
  }
  if (left.kind() == Kind::kInteger && right.kind() == Kind::kInteger)
    return on_integers(name, left.as_integer(), right.as_integer(), terms);
  if (name == kQuotient) return calculate(Function::kDivide, arguments[0], arguments[1], terms);
  if (!left.is_number() || !right.is_number()) return {};
  return Value::real(name == kPower ? std::pow(left.to_double(), right.to_double())
                                    : std::fmod(left.to_double(), right.to_double()));
}

}  // namespace semcep::sparql
