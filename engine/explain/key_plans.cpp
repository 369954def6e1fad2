#include "engine/explain/key_plans.h"

#include <algorithm>
#include <cmath>

#include "engine/plan_names.h"
#include "enrichment/statistics.h"
#include "planner/search.h"

namespace semcep::engine::explain {
namespace {

constexpr double kAssumedEvents = 1'000'000;

// How many of the keys are expected among so many events.
double keys_among(double events, double keys) { return keys * (1 - std::pow(1 - 1 / keys, events)); }

PricedPlan priced(const planner::Group& group, const enrichment::PlanRecord& record) {
  const planner::Plan& plan = record.plan;
  const planner::Estimate estimate = planner::CostModel(group, record.statistics).estimate(plan);
  PricedPlan result{.record = record,
                    .estimated = {estimate.passing, estimate.knowledge, estimate.detection},
                    .latency = static_cast<double>(planner::latency_of(plan, group, record.statistics)) /
                               model::kMicrosecond};
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    PlanPart& part = result.steps.emplace_back(
        PlanPart{{}, plan.steps[step].access, estimate.steps[step], record.steps[step]});
    part.ids = subgraph_ids(plan.steps[step].subgraphs);
  }
  for (std::size_t block = 0; block < plan.blocks.size(); ++block)
    result.blocks.push_back(
        {{block_id(block)}, plan.blocks[block], estimate.blocks[block], record.blocks[block]});
  return result;
}

KeyPlans explained(const Job& job, std::size_t number, Basis basis,
                   std::span<const enrichment::PlanRecord> records) {
  const planner::Group& group = job.demand.groups[number];
  KeyPlans key{group, key_name(job.program, group), basis};
  for (const enrichment::PlanRecord& record : records) key.plans.push_back(priced(group, record));
  return key;
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  passing += other.passing;
  knowledge += other.knowledge;
  detection += other.detection;
  return *this;
}

KeyPlans assumed_plan(const Job& job, std::size_t number, const enrichment::Options& options,
                      const kb::Knowledge& knowledge, std::size_t batch_size) {
  const planner::Group& group = job.demand.groups[number];
  enrichment::PlanRecord record{.statistics = enrichment::statistics_of(group, knowledge)};
  planner::Statistics& statistics = record.statistics;
  const double keys = std::max(1.0, statistics.known_keys);
  statistics.events = kAssumedEvents;
  statistics.new_keys = options.use_cache ? keys_among(kAssumedEvents, keys) : kAssumedEvents;
  statistics.keys_per_batch = options.use_cache ? keys_among(static_cast<double>(batch_size), keys) : 1;
  statistics.may_prefetch = options.use_cache;

  const std::optional<planner::Plan>& fixed = options.fixed_plans[number];
  record.plan =
      fixed ? *fixed : planner::choose_plan(group, statistics, options.strategy, options.max_latency);
  record.steps.resize(record.plan.steps.size());
  record.blocks.resize(record.plan.blocks.size());
  return explained(job, number, Basis::kAssumptions, {&record, 1});
}

KeyPlans first_plan(const Job& job, std::size_t group, const enrichment::GroupHistory& history) {
  return explained(job, group, Basis::kFirstBatch, std::span(history.plans).first(1));
}

KeyPlans measured_plans(const Job& job, std::size_t group, const enrichment::GroupHistory& history) {
  KeyPlans key = explained(job, group, Basis::kRun, history.plans);
  planner::Work work;
  for (const enrichment::PlanRecord& record : history.plans) {
    for (const planner::Work& step : record.steps) work += step;
    for (const planner::Work& block : record.blocks) work += block;
  }
  const planner::Prices& prices = key.statistics().prices;
  key.measured = {.events = history.events,
                  .detected_events = history.detected_events,
                  .cost = {work.keys * prices.passed_key, prices.of_knowledge(work),
                           static_cast<double>(history.detected_events) * prices.detected_event},
                  .planning = history.planning};
  return key;
}

}  // namespace semcep::engine::explain
