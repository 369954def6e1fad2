#pragma once

#include "sparql/evaluation/context.h"

namespace semcep::sparql {

// The solutions of `select` for each of `keys`, which are tagged with their numbers. Grouping, DISTINCT and
// LIMIT apply to each key apart. Rows that ORDER BY leaves tied are in the order of their projected terms;
// without ORDER BY, OFFSET or LIMIT they are in none.
model::Table solve_select(const Context& context, const Select& select, const model::Table& keys);

std::vector<Slot> projected_slots(const Select& select);

}  // namespace semcep::sparql
