// The matches of one complex event, by trying every way to give events to steps.
#pragma once

#include <vector>

#include "tests/twin/conditions.h"

namespace semcep::twin {

struct Match {
  Picks picks;
  Solutions solutions;
  std::vector<Value> partition;
  Place moment;
  bool has_deadline = false;
};

// In their order, after all clauses, as if the clock ran on for ever. `events` are in order.
std::vector<Match> find_matches(const Scenario& scenario, int index, const std::vector<Event>& events);

}  // namespace semcep::twin
