#include "engine/planning.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "engine/inputs.h"
#include "engine/plan_file.h"
#include "engine/plan_names.h"
#include "planner/search.h"

namespace semcep::engine {

using planner::Strategy;

std::optional<Strategy> strategy_named(const std::string& name) {
  if (name == "auto") return Strategy::kAuto;
  if (name == "single") return Strategy::kSingle;
  if (name == "two-step") return Strategy::kTwoStep;
  if (name == "multi") return Strategy::kMulti;
  return std::nullopt;
}

enrichment::Options enrichment_options(const Job& job, const RunOptions& options,
                                       const std::vector<std::vector<std::string>>& inputs) {
  const std::optional<Strategy> strategy = strategy_named(options.plan);
  enrichment::Options chosen{.strategy = strategy.value_or(Strategy::kAuto),
                             .max_latency = options.max_latency,
                             .use_cache = !options.no_cache,
                             .cache_size = options.cache_size};
  if (!strategy) chosen.fixed_plans = read_plan_file(options.plan, job, chosen.use_cache);
  chosen.fixed_plans.resize(job.demand.groups.size());
  for (const std::vector<std::string>& locations : inputs)
    chosen.expected_events.push_back(expected_events(locations));

  // A store may get a commit while a pipe or a paced replay lasts.
  const auto is_store = [](const kb::SourceLocation& source) {
    std::error_code unknown;
    return std::filesystem::is_directory(source.location, unknown);
  };
  const auto is_pipe = [](const std::vector<std::string>& files) {
    return !files.empty() && !expected_events(files);
  };
  const bool lasts = options.speed > 0 || std::ranges::any_of(inputs, is_pipe);
  chosen.knowledge_is_fixed = std::ranges::none_of(job.knowledge, [&](const kb::SourceLocation& source) {
    return source.refresh || (lasts && is_store(source));
  });
  return chosen;
}

LatencyCheck::LatencyCheck(const Job& job, const RunOptions& options)
    : job_(job),
      options_(options),
      is_watching_(options.max_latency && options.notify),
      checked_plans_(job.demand.groups.size()) {}

void LatencyCheck::check(const enrichment::Enricher& enricher) {
  for (std::size_t group = 0; is_watching_ && group < checked_plans_.size(); ++group) {
    const std::vector<enrichment::PlanRecord>& plans = enricher.history(group).plans;
    while (checked_plans_[group] < plans.size()) check(group, plans[checked_plans_[group]++]);
  }
}

void LatencyCheck::check(std::size_t number, const enrichment::PlanRecord& record) {
  if (!is_watching_) return;
  const planner::Group& group = job_.demand.groups[number];
  const model::Duration limit = options_.max_latency.value_or(model::kForever);
  const model::Duration latency = planner::latency_of(record.plan, group, record.statistics);
  if (latency <= limit) return;

  const planner::Plan best = planner::choose_plan(group, record.statistics, Strategy::kAuto, limit);
  const bool can_be_met = planner::latency_of(best, group, record.statistics) <= limit;
  options_.notify(fmt::format(
      "semcep: warning: {} --max-latency {}: a new {} is expected to wait {}{}",
      can_be_met ? "the plan does not meet" : "no plan can meet", model::format_duration(limit),
      key_name(job_.program, group), time_text(static_cast<double>(latency) / model::kMicrosecond),
      can_be_met && options_.plan != "auto" ? "\nhint: --plan auto can meet it" : ""));
  is_watching_ = false;
}

}  // namespace semcep::engine
