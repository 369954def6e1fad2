// Joins between steps: a key that can join nothing in another step need not reach detection.
#pragma once

#include <vector>

#include "patterns/conditions.h"

namespace semcep::planner {

// Triples of another step that must have a solution for the value of `variable`. Slots are the statement's.
struct StepJoin {
  sparql::Slot variable = sparql::kNoSlot;
  std::vector<sparql::TriplePattern> triples;
};

// Those by which events of `step` can be dropped without changing any match.
std::vector<StepJoin> joins_of(const patterns::Program& program, const patterns::ComplexEvent& event,
                               const patterns::Conditions& conditions, std::size_t step);

}  // namespace semcep::planner
