#pragma once

#include <optional>

#include "engine/job.h"
#include "engine/pipeline.h"
#include "engine/planning.h"
#include "engine/progress.h"
#include "engine/sources.h"
#include "engine/term_sweeper.h"

namespace semcep::engine {

// One pass of a job over its inputs. It borrows all that is passed by reference.
class Replay {
 public:
  // `inputs` are by stream, as assign_inputs gives them.
  Replay(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
         kb::Knowledge& knowledge, model::ResultSink& sink);
  // For a caller that has its enrichment_options already, so as to refuse a plan file before opening
  // anything.
  Replay(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
         enrichment::Options planning, kb::Knowledge& knowledge, model::ResultSink& sink,
         const Origin& origin = {});

  // Gives a stream that has no input its events. Call it before `run`, in the order of the streams.
  void add_source(std::size_t stream, std::unique_ptr<connectors::EventSource> source) {
    merger_.add_source(stream, std::move(source));
  }
  void after_each_round(std::function<void()> observer) { observer_ = std::move(observer); }
  // Throws model::Error; the matches found until then have gone to the sink.
  void run();
  // The two halves of `run`. The first ends between rounds, or throws.
  void read_inputs();
  void finish();
  // For sources that never wait: takes what they have, and returns.
  void catch_up();

  // Between rounds.
  void save(Checkpoint& checkpoint);
  // What `save` last gave is on disk.
  void commit() { sources_.commit(); }
  [[nodiscard]] const std::vector<std::string>& started_afresh() const { return started_afresh_; }

  [[nodiscard]] bool has_begun() const { return has_begun_; }
  [[nodiscard]] model::Time clock() const { return merger_.clock(); }
  [[nodiscard]] const Round& round() { return pipeline_.round(); }  // the latest
  // Leaves the seconds as they are.
  void count(RunStats& stats);
  [[nodiscard]] const enrichment::Enricher& enricher() const { return enricher_; }
  [[nodiscard]] ReasoningStage& stage_of(std::size_t reasoner) { return pipeline_.stage_of(reasoner); }

 private:
  [[nodiscard]] connectors::SourceOptions reading_options();
  [[nodiscard]] const Fingerprints& fingerprints();
  [[nodiscard]] std::optional<model::Time> next_time();
  void run_round(model::Time until);
  void run_rounds(double speed, bool heeds_stop);
  void flush();
  void tell_of_open_windows();
  [[nodiscard]] bool is_stopped() const { return options_.stop != nullptr && *options_.stop; }
  void reclaim_terms();

  Job& job_;
  const RunOptions& options_;
  kb::Knowledge& knowledge_;
  model::ResultSink& sink_;
  ProgressMeter progress_;
  connectors::Threads threads_;
  enrichment::Enricher enricher_;
  Pipeline pipeline_;
  LatencyCheck latency_;
  federation::Links links_;
  Sources sources_;
  Merger merger_;
  std::optional<Fingerprints> fingerprints_;
  std::vector<std::string> started_afresh_;
  std::function<void()> observer_;
  bool has_begun_ = false;
  std::uint64_t pending_ = 0;
  TermSweeper sweeper_;
};

}  // namespace semcep::engine
