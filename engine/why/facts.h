#pragma once

#include "engine/why/report.h"
#include "engine/why/scene.h"

namespace semcep::engine::why {

// The triples of one solution of the block of `statement`, which has one step, each with where it comes from.
std::vector<Fact> facts_of(const patterns::ComplexEvent& statement, const Event& event, Runner& runner);

}  // namespace semcep::engine::why
