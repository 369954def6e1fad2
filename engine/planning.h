// What the options of a run say about its plans.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/job.h"
#include "enrichment/enricher.h"

namespace semcep::engine {

// None for the name of a plan file.
std::optional<planner::Strategy> strategy_named(const std::string& name);

// `inputs` are by stream. Throws model::UsageError for a plan file that does not fit the job.
enrichment::Options enrichment_options(const Job& job, const RunOptions& options,
                                       const std::vector<std::vector<std::string>>& inputs);

// Warns, once, of a plan that is not expected to meet --max-latency.
class LatencyCheck {
 public:
  LatencyCheck(const Job& job, const RunOptions& options);

  // Looks at the plans that are new since the last call.
  void check(const enrichment::Enricher& enricher);
  void check(std::size_t group, const enrichment::PlanRecord& record);

 private:
  const Job& job_;
  const RunOptions& options_;
  bool is_watching_;
  std::vector<std::size_t> checked_plans_;  // by group
};

}  // namespace semcep::engine
