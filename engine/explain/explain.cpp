#include "engine/explain/explain.h"

#include <chrono>

#include "engine/explain/explanation.h"
#include "engine/inputs.h"
#include "engine/replay.h"
#include "model/byte_reader.h"

namespace semcep::engine::explain {
namespace {

using Inputs = std::vector<std::vector<std::string>>;

bool has_all_plans(const Job& job, const Replay& replay) {
  for (std::size_t group = 0; group < job.demand.groups.size(); ++group) {
    if (replay.enricher().history(group).plans.empty()) return false;
  }
  return true;
}

// A round may hold few events, or those of one stream, so it can take several to meet every key.
void run_first_batch(const Job& job, RunOptions& options, Replay& replay) {
  options.close_windows = false;
  RunStats stats;
  replay.after_each_round([&] {
    replay.count(stats);
    if (has_all_plans(job, replay) || stats.events >= options.batch_size) throw model::Stopped();
  });
  replay.run();
}

std::vector<enrichment::GroupHistory> histories_of(const Job& job, const Replay& replay) {
  std::vector<enrichment::GroupHistory> histories;
  while (histories.size() < job.demand.groups.size())
    histories.push_back(replay.enricher().history(histories.size()));
  return histories;
}

// What the input, if there is one, tells about each group.
std::vector<enrichment::GroupHistory> observe(Job& job, RunOptions options, const Inputs& inputs,
                                              const enrichment::Options& planning, kb::Knowledge& knowledge,
                                              Explanation& explanation) {
  const auto started = std::chrono::steady_clock::now();
  model::NoSink sink;
  Replay replay(job, options, inputs, planning, knowledge, sink);
  if (std::optional<RunStats>& whole_run = explanation.run) {
    count_reasoners(job, replay);
    replay.run();
    explanation.reasoners = outline_reasoners(job, replay);
    replay.count(*whole_run);
    whole_run->seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  } else {
    run_first_batch(job, options, replay);
  }
  return histories_of(job, replay);
}

}  // namespace

std::string explain(const RunOptions& options, bool analyze, Format format) {
  Job job(options);
  const bool has_input = analyze || !options.inputs.empty();
  const Inputs inputs = has_input ? assign_inputs(job, options.inputs) : Inputs();
  const enrichment::Options planning = enrichment_options(job, options, inputs);
  kb::Knowledge knowledge(job.knowledge, job.terms, knowledge_options(job, options));

  Explanation explanation{options, job};
  explanation.links = federation::outline_links(job, options, inputs, knowledge);
  // Another node is not troubled for a first batch, which its filters would skew.
  const bool reads_input = analyze || (has_input && explanation.links.empty());
  if (analyze) explanation.run.emplace();
  std::vector<enrichment::GroupHistory> histories(job.demand.groups.size());
  try {
    if (reads_input) histories = observe(job, options, inputs, planning, knowledge, explanation);
  } catch (const model::Stopped&) {
    // The user did not wait for the inputs to be put in order.
  }
  explanation.was_interrupted = options.stop != nullptr && *options.stop;

  LatencyCheck latency(job, options);
  for (std::size_t group = 0; group < histories.size(); ++group) {
    const enrichment::GroupHistory& history = histories[group];
    if (history.plans.empty()) {
      explanation.keys.push_back(assumed_plan(job, group, planning, knowledge, options.batch_size));
      if (!reads_input) latency.check(group, explanation.keys.back().plans.front().record);
    } else {
      explanation.keys.push_back(analyze ? measured_plans(job, group, history)
                                         : first_plan(job, group, history));
    }
  }
  for (const planner::StatementDemand& statement : job.demand.statements)
    explanation.statements.push_back(outline_of(job, statement));
  if (explanation.reasoners.empty()) explanation.reasoners = outline_reasoners(job, knowledge);

  if (format == Format::kText) return as_text(explanation);
  return format == Format::kJson ? as_json(explanation) : as_dot(explanation);
}

}  // namespace semcep::engine::explain
