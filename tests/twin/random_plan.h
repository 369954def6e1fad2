#pragma once

#include <string>

#include "engine/run.h"
#include "tests/twin/dice.h"

namespace semcep::twin {

// A plan file for the program: some of its subgraphs, in any grouping, order and access.
std::string random_plan(const engine::RunOptions& options, Dice& dice);

}  // namespace semcep::twin
