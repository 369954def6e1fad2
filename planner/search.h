#pragma once

#include <optional>

#include "planner/cost.h"

namespace semcep::planner {

// Groups with at most this many subgraphs get the cheapest plan there is; larger ones a greedy one.
inline constexpr std::size_t kMostSubgraphsForExactSearch = 8;

// `max_latency` bounds the time that an event with a new key waits for the knowledge, as far as a plan can.
Plan choose_plan(const Group& group, const Statistics& statistics, Strategy strategy,
                 std::optional<model::Duration> max_latency = {});

// The estimated time that such an event waits under the plan.
model::Duration latency_of(const Plan& plan, const Group& group, const Statistics& statistics);

}  // namespace semcep::planner
