// The plan of a run that is still going, and how many events have come through each step.
#pragma once

#include <chrono>

#include "engine/explain/outline.h"
#include "engine/replay.h"

namespace semcep::engine::explain {

// It borrows all that it is given. Use it on the run's thread, between rounds. It asks no knowledge. The job
// must emit all of its statements.
class RunningPlan {
 public:
  RunningPlan(const RunOptions& options, const Job& job, Replay& replay);

  void count_round();
  // A key of which no value has come yet is left out.
  [[nodiscard]] std::string as_json();

 private:
  [[nodiscard]] std::string explanation(const RunStats& stats);

  const RunOptions& options_;
  const Job& job_;
  Replay& replay_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::vector<std::uint64_t> events_;  // by stream
  std::vector<std::uint64_t> passed_;  // by test
  std::vector<Outline> outlines_;      // once they have been asked for
};

}  // namespace semcep::engine::explain
