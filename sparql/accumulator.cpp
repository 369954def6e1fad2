#include "sparql/accumulator.h"

#include "sparql/functions/strings.h"
#include "sparql/operators.h"

namespace semcep::sparql {

using model::Kind;
using model::Value;

namespace {

// What a sum starts from: unbound unless `first` is a number or a duration.
Value zero_like(Value first) {
  if (first.kind() == Kind::kDuration) return Value::duration(0);
  return first.is_number() ? Value::integer(0) : Value();
}

}  // namespace

void Accumulator::add(Value value) {
  switch (aggregate_) {
    case Aggregate::kCount:
      if (!value.is_bound()) return;
      break;
    case Aggregate::kSum:
    case Aggregate::kAvg: {
      const Value zero = zero_like(terms_->denoted(value));
      value_ =
          zero.is_bound() ? calculate(Function::kAdd, count_ == 0 ? zero : value_, value, *terms_) : zero;
      break;
    }
    case Aggregate::kMin:
    case Aggregate::kSample:
      if (value.is_bound() && (!value_.is_bound() || std::is_lt(order(value, value_, *terms_))))
        value_ = value;
      break;
    case Aggregate::kMax:
      if (std::is_gt(order(value, value_, *terms_))) value_ = value;
      break;
    case Aggregate::kGroupConcat: concatenate(value); break;
    case Aggregate::kFirst:
      if (count_ == 0) value_ = value;
      break;
    case Aggregate::kLast: value_ = value; break;
  }
  ++count_;
}

// `value_` is the latest part, until one of them is an error.
void Accumulator::concatenate(Value value) {
  if (count_ > 0 && !value_.is_bound()) return;
  value_ = value.kind() == Kind::kBlank || value.kind() == Kind::kTriple ? Value() : value;
  if (count_ > 0) text_ += separator_.is_bound() ? terms_->text(separator_) : " ";
  check_growth(text_ += terms_->lexical_form(value_), "GROUP_CONCAT");
}

Value Accumulator::result() const {
  switch (aggregate_) {
    case Aggregate::kCount: return Value::integer(count_);
    case Aggregate::kSum: return count_ == 0 ? Value::integer(0) : value_;
    case Aggregate::kAvg:
      return count_ == 0 ? Value::integer(0)
                         : calculate(Function::kDivide, value_, Value::integer(count_), *terms_);
    case Aggregate::kGroupConcat: return count_ == 0 || value_.is_bound() ? terms_->string(text_) : Value();
    default: return value_;
  }
}

void Accumulator::reset() {
  value_ = {};
  count_ = 0;
  text_.clear();
}

}  // namespace semcep::sparql
