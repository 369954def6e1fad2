#include "engine/explain/running.h"

#include <algorithm>

#include "engine/explain/explanation.h"
#include "engine/json_text.h"
#include "engine/plan_names.h"

namespace semcep::engine::explain {

RunningPlan::RunningPlan(const RunOptions& options, const Job& job, Replay& replay)
    : options_(options),
      job_(job),
      replay_(replay),
      events_(job.program.streams.size()),
      passed_(job.demand.tests.size()) {
  count_reasoners(job, replay);
}

void RunningPlan::count_round() {
  for (std::size_t stream = 0; stream < events_.size(); ++stream)
    events_[stream] += replay_.round().batches[stream].size();
  for (std::size_t test = 0; test < passed_.size(); ++test)
    passed_[test] += replay_.enricher().selected(test);
}

std::string RunningPlan::explanation(const RunStats& stats) {
  while (outlines_.size() < job_.demand.statements.size())
    outlines_.push_back(outline_of(job_, job_.demand.statements[outlines_.size()]));
  Explanation explanation{.options = options_,
                          .job = job_,
                          .statements = outlines_,
                          .reasoners = outline_reasoners(job_, replay_),
                          .run = stats};
  for (std::size_t number = 0; number < job_.demand.groups.size(); ++number) {
    const planner::Group& group = job_.demand.groups[number];
    const enrichment::GroupHistory& history = replay_.enricher().history(number);
    explanation.keys.push_back(history.plans.empty() ? KeyPlans{group, key_name(job_.program, group)}
                                                     : measured_plans(job_, number, history));
  }
  return explain::as_json(explanation);
}

std::string RunningPlan::as_json() {
  RunStats stats;
  replay_.count(stats);
  stats.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  const auto funnel = [&](const planner::StatementDemand& statement) {
    const patterns::ComplexEvent& event = job_.program.complex_events[statement.event];
    std::vector<Json> steps;
    for (const patterns::Step& step : event.steps) {
      std::uint64_t events = 0;
      std::uint64_t passed = 0;
      for (const std::size_t test : statement.step_tests[steps.size()]) {
        events += events_[job_.demand.tests[test].stream];
        passed += passed_[test];
      }
      steps.push_back(Json::object({{"alias", step.alias},
                                    {"stream", job_.program.streams[step.source.stream].schema.name},
                                    {"events", events},
                                    {"passed", passed}}));
    }
    const std::size_t schema = std::ranges::find(job_.emitted, statement.producer) - job_.emitted.begin();
    return Json::object({{"event", event.name},
                         {"steps", Json::array(steps)},
                         {"matches", stats.matches_by_event.at(schema).second}});
  };
  return Json::object({{"funnels", Json::array(job_.demand.statements, funnel)},
                       {"explain", Json::raw(model::trimmed(explanation(stats)))}})
      .text;
}

}  // namespace semcep::engine::explain
