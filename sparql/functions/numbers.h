// XPath's numbers: the four types, their promotion, and arithmetic that is exact where the type is.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/term_table.h"
#include "sparql/function.h"

namespace semcep::sparql {

// In the order of promotion.
enum class NumberType : std::uint8_t { kInteger, kDecimal, kFloat, kDouble };

struct Number {
  NumberType type = NumberType::kInteger;
  // Inline. A float is the double with the same shortest digits, so that `=` is transitive across types.
  model::Value value;
  // The spelling of an integer or decimal beyond 64 bits, which `value` only approximates; else empty.
  std::string_view digits;

  [[nodiscard]] bool is_exact() const { return type <= NumberType::kDecimal; }
};

// Empty unless `value` is a well-formed literal of a numeric type.
std::optional<Number> as_number(model::Value value, const model::TermTable& terms);

std::partial_ordering compare_numbers(const Number& left, const Number& right);

// `op` is one of kAdd to kDivide. Integers are exact up to 1,000 digits, and an error beyond.
// Decimals are rounded to 18 places, or to fewer where that lets them fit in 64 bits.
model::Value calculate_numbers(Function op, const Number& left, const Number& right, model::TermTable& terms);

// `op` is one of kPlus, kNegate, kAbs, kRound, kCeil and kFloor.
model::Value transform_number(Function op, const Number& number, model::TermTable& terms);

// As XPath casts it, with the canonical spelling; unbound if `type` has no such value.
model::Value convert_number(const Number& number, NumberType type, model::TermTable& terms);

}  // namespace semcep::sparql
