#pragma once

#include "engine/why/report.h"
#include "engine/why/scene.h"

namespace semcep::engine::why {

// The triples of one solution of the block of `statement`, which has one step, each with where it comes from.
std::vector<Fact> facts_of(const patterns::ComplexEvent& statement, const Event& event, Runner& runner);

// The same for the event that `sample` has at `step` of a match. The solution agrees with `joined`, which is
// by slot, where both bind a variable.
std::vector<Fact> facts_in_match(const patterns::ComplexEvent& statement, std::size_t step,
                                 const Sample& sample, std::span<const model::Value> joined, Runner& runner);

}  // namespace semcep::engine::why
