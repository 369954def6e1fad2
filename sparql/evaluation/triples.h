#pragma once

#include "sparql/evaluation/context.h"

namespace semcep::sparql {

// Joins a basic graph pattern to `input`. Plain triples that come one after another share a request.
// `wanted` is as for `solve_for`.
model::Table solve_triples(const Context& context, const Pattern& pattern, model::Table input,
                           const Slots* wanted = nullptr);

}  // namespace semcep::sparql
