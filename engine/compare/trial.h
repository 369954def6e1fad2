// One measured run under one plan.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/compare/latencies.h"
#include "engine/run.h"

namespace semcep::engine::compare {

// What a run has cost up to some event.
struct Cost {
  std::uint64_t events = 0;
  double seconds = 0;
  std::uint64_t requests = 0;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

struct Trial {
  std::string plan;
  Cost total;
  std::uint64_t matches = 0;
  std::uint64_t passed = 0;  // keys that a step of the plan handed on
  // Each waits from when the engine turns to the input for its round until that round is decided.
  Latencies event_latency;
  Latencies match_latency;
  std::vector<Cost> cumulative;  // a few hundred points at most, from nothing up to `total`

  [[nodiscard]] double throughput() const {
    return total.seconds > 0 ? static_cast<double>(total.events) / total.seconds : 0;
  }
};

// Starts from nothing: the program is compiled and the knowledge opened anew, before the clock starts.
// The matches go to `options.output` as JSON Lines. With `subgraphs`, blocks are cut down to that many.
Trial run_trial(const RunOptions& options, std::optional<std::size_t> subgraphs);

}  // namespace semcep::engine::compare
