// What declared types tell about an expression.
#pragma once

#include <string_view>
#include <vector>

#include "model/schema.h"
#include "model/term_table.h"
#include "sparql/algebra.h"

namespace semcep::patterns::binder {

// Values of different families are never equal and have no order.
enum class Family : std::uint8_t { kUnknown, kBoolean, kNumber, kTime, kDuration, kString, kIri };

// By slot. Slots past its end are not known.
using Families = std::vector<Family>;

Family family_of(model::AttributeType type);
Family family_of(sparql::Slot slot, const Families& slots);
Family family_of(const sparql::Expression& expression, const Families& slots, const model::TermTable& terms);
Family family_of(sparql::Aggregate aggregate, Family argument);

inline bool differ(Family left, Family right) {
  return left != Family::kUnknown && right != Family::kUnknown && left != right;
}

// "a number"
std::string_view describe(Family family);
// How to make a value of that family out of another.
std::string_view conversion_hint(Family wanted);

}  // namespace semcep::patterns::binder
