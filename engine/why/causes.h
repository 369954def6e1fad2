// Names what keeps a pattern from matching, by relaxing one thing at a time.
#pragma once

#include "engine/why/runner.h"

namespace semcep::engine::why {

// Hands each match of a statement that counts to the second argument.
using Search = std::function<void(const patterns::ComplexEvent&, const std::function<void(const Match&)>&)>;

// These take a pattern up to some step, for which `search` finds nothing. They give a note for each
// relaxation under which it would find something. A shape lacks the joins of that step.
std::vector<std::string> causes_of_shape(const patterns::ComplexEvent& shape, const Search& search,
                                         const patterns::Program& program);
std::vector<std::string> causes_of_runs(const patterns::ComplexEvent& runs, const Search& search);

inline constexpr std::string_view kTakenByNext = "NEXT has given the run an earlier event that fits";

}  // namespace semcep::engine::why
