#pragma once

#include <span>

#include "sparql/evaluation/context.h"

namespace semcep::sparql {

// Filter(conditions, Join(input, pattern)). Where only the conditions connect the two, as in
// `?company :ticker ?t FILTER (?t = t.symbol)`, it avoids their product.
model::Table solve_filtered(const Context& context, const Pattern& pattern,
                            std::span<const Expression> conditions, model::Table input);

}  // namespace semcep::sparql
