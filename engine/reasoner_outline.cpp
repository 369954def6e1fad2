#include "engine/reasoner_outline.h"

#include <fmt/core.h>

#include "engine/reasoning_stage.h"
#include "patterns/dependencies.h"

namespace semcep::engine {
namespace {

ReasonerOutline outline_of(const patterns::Program& program, std::size_t number,
                           const reasoning::Reasoner& running) {
  const patterns::Reasoner& reasoner = program.reasoners[number];
  ReasonerOutline outline{number, reasoner.name, manner_of(reasoner), {}, running.outline()};
  for (const patterns::Source& source : reasoner.sources)
    outline.sources.push_back({source_name(program, source)});
  for (const std::size_t producer : patterns::producers_of(program, number))
    outline.outputs.push_back({program.producers[producer].result.event});
  return outline;
}

}  // namespace

std::vector<ReasonerOutline> outline_reasoners(Job& job, kb::Knowledge& knowledge) {
  std::vector<ReasonerOutline> outlines;
  for (const planner::ReasonerDemand& wanted : job.demand.reasoners) {
    model::Budget budget;
    const auto idle = reasoning::make_reasoner({job.program, knowledge, job.terms, budget}, wanted.reasoner,
                                               [](std::size_t, const model::ResultRow&, std::uint64_t) {});
    outlines.push_back(outline_of(job.program, wanted.reasoner, *idle));
  }
  return outlines;
}

void count_reasoners(const Job& job, Replay& replay) {
  for (const planner::ReasonerDemand& wanted : job.demand.reasoners)
    replay.stage_of(wanted.reasoner).reasoner().count_rows();
}

std::vector<ReasonerOutline> outline_reasoners(const Job& job, Replay& replay) {
  std::vector<ReasonerOutline> outlines;
  for (const planner::ReasonerDemand& wanted : job.demand.reasoners) {
    ReasoningStage& stage = replay.stage_of(wanted.reasoner);
    ReasonerOutline& outline =
        outlines.emplace_back(outline_of(job.program, wanted.reasoner, stage.reasoner()));
    for (std::size_t at = 0; at < outline.sources.size(); ++at)
      outline.sources[at].count = stage.events()[at];
    for (std::size_t at = 0; at < outline.outputs.size(); ++at) outline.outputs[at].count = stage.rows()[at];
    outline.is_counted = true;
    outline.is_waiting = stage.reasoner().last_deadline() > replay.clock();
  }
  return outlines;
}

std::string source_name(const patterns::Program& program, const patterns::Source& source) {
  return source.logical_event ? program.logical_events[*source.logical_event].name
                              : program.streams[source.stream].schema.name;
}

std::string input_list(const std::vector<std::size_t>& inputs) {
  std::string text;
  for (const std::size_t input : inputs) text += fmt::format("{}{}", text.empty() ? "" : ", ", input + 1);
  return text;
}

}  // namespace semcep::engine
