// SPARQL's operators on values (17.3). An unbound Value is the error value, in and out.
#pragma once

#include <compare>
#include <optional>

#include "model/term_table.h"
#include "sparql/function.h"

namespace semcep::sparql {

// `op` is one of kEqual to kGreaterOrEqual.
model::Value compare(Function op, model::Value left, model::Value right, const model::TermTable& terms);

// The comparison that says the same of swapped operands. Any other function stays as it is.
Function mirrored(Function op);

// A decimal and a double that compare equal may differ by this share once both are doubles.
inline constexpr double kRoundingSlack = 1e-14;

// `op` is one of kAdd to kDivide. Times subtract to durations, and durations add to times and scale.
model::Value calculate(Function op, model::Value left, model::Value right, model::TermTable& terms);

// 17.2.2; empty for an error.
std::optional<bool> effective_boolean(model::Value value, const model::TermTable& terms);

// The order of ORDER BY (15.1), made total: only the same term is equal, and ids play no part.
std::strong_ordering order(model::Value left, model::Value right, const model::TermTable& terms);

// The same order, in which equal numbers and equal times tie however they are spelled.
std::weak_ordering order_by_value(model::Value left, model::Value right, const model::TermTable& terms);

// The same for any two values that are `=` or the same term, such as 1 and 1.0.
std::uint64_t hash_by_value(model::Value value, const model::TermTable& terms);

}  // namespace semcep::sparql
