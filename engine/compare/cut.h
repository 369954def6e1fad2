// Makes a program ask less of the knowledge, to show how its cost grows with the number of predicates.
#pragma once

#include "engine/job.h"

namespace semcep::engine::compare {

// The most subgraphs that the block of any step has.
std::size_t most_subgraphs(Job& job);

// Cuts each block down to its first subgraphs, and those that bind a variable which is read elsewhere.
// A filter goes with the variables that it reads.
void cut_blocks(Job& job, std::size_t subgraphs);

}  // namespace semcep::engine::compare
