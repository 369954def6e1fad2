#pragma once

#include <span>

#include "sparql/evaluation/context.h"

namespace semcep::sparql {

// One row for each group of `rows` (18.5.1), with the slots of GROUP BY and, in further slots, the value
// of each aggregate. Without GROUP BY, each of the tagged `keys` has one group, even if it is empty.
model::Table group_rows(const Context& context, const Select& select, std::span<const Expression> aggregates,
                        const model::Table& keys, model::Table rows);

}  // namespace semcep::sparql
