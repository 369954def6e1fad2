// Expressions over all rows of a table, so that an EXISTS is asked once for all of them.
#pragma once

#include <span>
#include <vector>

#include "sparql/evaluation/context.h"

namespace semcep::sparql {

using Column = std::vector<model::Value>;

Column values_of(const Context& context, const Expression& expression, const model::Table& rows);

// Keeps the rows in which all conditions hold.
void filter_rows(const Context& context, std::span<const Expression> conditions, model::Table& rows);

// Binds each slot that has an expression, in turn. A row that already has another term there is dropped.
void extend_rows(const Context& context, std::span<const Assignment> assignments, model::Table& rows);

}  // namespace semcep::sparql
