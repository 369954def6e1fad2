// Chooses the order of a join.
//
// Triples with one subject are joined first. Each static part then goes to the relation that is nearest to it
// through shared variables, as a look-up, so that it narrows the rows before they are paired with others.
// Filters apply as soon as their variables are bound.
#pragma once

#include "reasoning/queries/planner.h"

namespace semcep::reasoning {

// For a join, a filter or a graph that reads some window.
Relation plan_conjunction(Planner& planner, const sparql::Pattern& pattern, const Slots& needed);

}  // namespace semcep::reasoning
