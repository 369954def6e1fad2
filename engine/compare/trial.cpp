#include "engine/compare/trial.h"

#include <chrono>

#include "connectors/sink.h"
#include "engine/compare/cut.h"
#include "engine/inputs.h"
#include "engine/replay.h"

namespace semcep::engine::compare {
namespace {

constexpr std::size_t kMostPoints = 256;

// Fills a Trial as its run goes on. Its clock starts when it is made.
class Recorder {
 public:
  explicit Recorder(Trial& trial) : trial_(trial) { trial_.cumulative.emplace_back(); }

  void begin_rounds() { trial_.total.seconds = elapsed(); }

  void end_round(Replay& replay) {
    replay.count(stats_);
    const Cost now{stats_.events, elapsed(), stats_.kb_requests, stats_.kb_rows, stats_.kb_bytes};
    const double waited = now.seconds - trial_.total.seconds;
    trial_.event_latency.add(waited, now.events - trial_.total.events);
    trial_.match_latency.add(waited, stats_.matches - trial_.matches);
    trial_.total = now;
    trial_.matches = stats_.matches;
    if (++rounds_ % rounds_per_point_ == 0) add_point();
  }

  void finish(Replay& replay) {
    end_round(replay);
    if (rounds_ % rounds_per_point_ != 0) trial_.cumulative.push_back(trial_.total);
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - started_).count();
  }

  // When there are too many points, every other one goes.
  void add_point() {
    std::vector<Cost>& points = trial_.cumulative;
    points.push_back(trial_.total);
    if (points.size() <= kMostPoints) return;
    for (std::size_t point = 1; 2 * point < points.size(); ++point) points[point] = points[2 * point];
    points.resize(kMostPoints / 2 + 1);
    rounds_per_point_ *= 2;
  }

  Trial& trial_;
  Clock::time_point started_ = Clock::now();
  RunStats stats_;
  std::uint64_t rounds_ = 0;
  std::uint64_t rounds_per_point_ = 1;
};

std::uint64_t count_passed(const planner::Demand& demand, const enrichment::Enricher& enricher) {
  double passed = 0;
  for (std::size_t group = 0; group < demand.groups.size(); ++group) {
    for (const enrichment::PlanRecord& record : enricher.history(group).plans) {
      for (const planner::Work& step : record.steps) passed += step.passed;
    }
  }
  return static_cast<std::uint64_t>(passed);
}

}  // namespace

Trial run_trial(const RunOptions& options, std::optional<std::size_t> subgraphs) {
  Job job(options);
  if (subgraphs) cut_blocks(job, *subgraphs);
  const std::vector<std::vector<std::string>> inputs = assign_inputs(job, options.inputs);
  kb::Knowledge knowledge(job.knowledge, job.terms, knowledge_options(job, options));
  const auto sink =
      connectors::open_sink(job.schemas(), {options.output, connectors::OutputFormat::kJsonLines}, job.terms);

  Trial trial{.plan = options.plan};
  Recorder recorder(trial);
  Replay replay(job, options, inputs, knowledge, *sink);
  replay.after_each_round([&] { recorder.end_round(replay); });
  recorder.begin_rounds();
  replay.run();
  sink->finish();
  recorder.finish(replay);
  trial.passed = count_passed(job.demand, replay.enricher());
  return trial;
}

}  // namespace semcep::engine::compare
