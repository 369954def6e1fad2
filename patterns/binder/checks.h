// Finds the SPARQL that would silently never hold, or change from run to run.
#pragma once

#include "patterns/binder/context.h"
#include "patterns/binder/types.h"

namespace semcep::patterns::binder {

// `families` tells what is known of the slots.
void check_block(Context& context, sparql::Block& block, const sparql::Variables& variables,
                 const Families& families);
void check_pattern(Context& context, sparql::Pattern& pattern, const sparql::Variables& variables);
// For an expression outside all blocks, where there is no knowledge to ask.
void check_formula(Context& context, sparql::Expression& expression, const Families& families);
// Whether SUM and AVG have something to add.
void check_aggregate(Context& context, const sparql::Expression& aggregate, Family argument);

}  // namespace semcep::patterns::binder
