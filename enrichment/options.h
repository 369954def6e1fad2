#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/time.h"
#include "planner/plan.h"

namespace semcep::enrichment {

struct Options {
  planner::Strategy strategy = planner::Strategy::kAuto;
  std::vector<std::optional<planner::Plan>> fixed_plans;  // by group; where there is one, it is never changed
  std::optional<model::Duration> max_latency;
  bool use_cache = true;  // else nothing outlasts a batch, and nothing is prefetched
  // Joins between steps take the other step's event to have seen the same knowledge, so they need this.
  bool knowledge_is_fixed = true;
  std::size_t cache_size = 0;
  std::vector<std::optional<double>> expected_events;  // by stream, where the input tells
};

}  // namespace semcep::enrichment
