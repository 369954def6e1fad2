// Evaluates a point of rules that may have several answer sets, or none.
#pragma once

#include <deque>

#include "reasoning/rules/deriver.h"

namespace semcep::reasoning {

struct Solution {
  bool exists = false;
  bool follows_clock = false;  // the next point may differ, though nothing comes
};

// Lets the atoms that bridge rules read in a cycle support themselves. The strata borrow from the result.
std::deque<Clause> suppose_bridge_atoms(std::vector<Stratum>& strata);

// The derived facts of the answer set then hold for ever, and all others have ended.
Solution solve(World& world, std::deque<Deriver>& derivers);

}  // namespace semcep::reasoning
