// From conjunctions back to SPARQL.
#pragma once

#include <vector>

#include "planner/unfolding/conjunction.h"

namespace semcep::planner::unfolding {

// Never errors: whether one of them has a solution, and that this one has none. The attributes that are
// `known` to be bound are not tested.
Expression some_holds(const Union& alternatives, const sparql::Slots& known);
Expression fails(const Conjunction& conjunction, const sparql::Slots& known);

struct Alternative {
  Pattern body;
  std::vector<Expression> filters;
};

// The first `outputs` variables hold the outputs, for which `terms` and `computed` have the keys from 0.
// The others follow without gaps. With outputs there is at most one alternative.
std::vector<Alternative> assemble(Union alternatives, std::size_t outputs, Context& context);

}  // namespace semcep::planner::unfolding
