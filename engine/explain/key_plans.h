// The plans of one key, with what they were expected to cost and what they did cost.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/job.h"
#include "enrichment/history.h"
#include "enrichment/options.h"

namespace semcep::engine::explain {

// In the microseconds of the cost model.
struct Cost {
  double passing = 0;
  double knowledge = 0;
  double detection = 0;

  [[nodiscard]] double total() const { return passing + knowledge + detection; }
  Cost& operator+=(const Cost& other);
};

// A step of a plan, or a block that decides after the steps.
struct PlanPart {
  std::vector<std::string> ids;  // of its subgraphs, or of the block
  planner::Access access = planner::Access::kAsk;
  planner::Work estimated;
  planner::Work measured;
};

struct PricedPlan {
  enrichment::PlanRecord record;
  std::vector<PlanPart> steps;
  std::vector<PlanPart> blocks;
  Cost estimated;      // from its first event to the end of the input
  double latency = 0;  // estimated, in microseconds
};

enum class Basis : std::uint8_t { kAssumptions, kFirstBatch, kRun };

struct KeyPlans {
  struct Measured {
    std::uint64_t events = 0;
    std::uint64_t detected_events = 0;
    Cost cost;  // of all its plans, without the planning
    planner::Work planning;
  };

  const planner::Group& group;
  std::string name;
  Basis basis = Basis::kAssumptions;
  std::vector<PricedPlan> plans;     // the last is in force; none until a running job meets a key
  std::optional<Measured> measured;  // where the basis is a run

  [[nodiscard]] const planner::Statistics& statistics() const { return plans.back().record.statistics; }
};

// For a stream of a million events, in which each key that the knowledge has is as likely as any other.
KeyPlans assumed_plan(const Job& job, std::size_t group, const enrichment::Options& options,
                      const kb::Knowledge& knowledge, std::size_t batch_size);

// For these two, the history must have a plan.
KeyPlans first_plan(const Job& job, std::size_t group, const enrichment::GroupHistory& history);
KeyPlans measured_plans(const Job& job, std::size_t group, const enrichment::GroupHistory& history);

}  // namespace semcep::engine::explain
