// All that `explain` has to say, and the formats in which it says it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/explain/key_plans.h"
#include "engine/explain/outline.h"
#include "engine/federation/link_outline.h"
#include "engine/job.h"
#include "engine/reasoner_outline.h"

namespace semcep::engine::explain {

struct Explanation {
  const RunOptions& options;
  const Job& job;
  std::vector<KeyPlans> keys;  // by group
  std::vector<Outline> statements;
  std::vector<ReasonerOutline> reasoners;
  std::optional<RunStats> run;  // under --analyze
  bool was_interrupted = false;
  std::vector<federation::LinkOutline> links;

  // Of all keys together.
  [[nodiscard]] Cost measured_cost() const {
    Cost cost;
    for (const KeyPlans& key : keys) cost += key.measured ? key.measured->cost : Cost();
    return cost;
  }
  [[nodiscard]] double planning_cost() const {
    double cost = 0;
    for (const KeyPlans& key : keys)
      cost += key.measured ? key.statistics().prices.of(key.measured->planning) : 0;
    return cost;
  }
};

std::string as_text(const Explanation& explanation);
// It is also a plan file.
std::string as_json(const Explanation& explanation);
std::string as_dot(const Explanation& explanation);

}  // namespace semcep::engine::explain
