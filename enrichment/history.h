#pragma once

#include <string>
#include <vector>

#include "planner/cost.h"

namespace semcep::enrichment {

// One plan of a group: what it was chosen from, and what it has done.
struct PlanRecord {
  planner::Plan plan;
  planner::Statistics statistics;
  std::string reason;             // why the plan before it was given up; empty for the first
  std::uint64_t first_event = 0;  // of the stream, counted from 0
  std::uint64_t new_keys = 0;
  std::vector<planner::Work> steps;
  std::vector<planner::Work> blocks;
};

struct GroupHistory {
  std::vector<PlanRecord> plans;  // none until a key is met; the last is in force
  planner::Work planning;         // statistics and samples
  std::uint64_t events = 0;
  std::uint64_t detected_events = 0;  // events for which a block holds, once for each of its users
};

}  // namespace semcep::enrichment
