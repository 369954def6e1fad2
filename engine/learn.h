// Fits the named weights of soft rules to labelled streams, by running the program with one choice after
// another. The program itself says what a mistake is.
#pragma once

#include "engine/run.h"

namespace semcep::engine {

struct LearnOptions {
  RunOptions run;
  std::vector<std::string> losses;  // the names of what reports mistakes
  std::uint64_t max_runs = 200;
};

struct Learnt {
  std::vector<std::pair<std::string, std::string>> weights;  // names, and values as a PARAM takes them
  std::uint64_t first_loss = 0;
  std::uint64_t loss = 0;
  std::uint64_t runs = 0;
  bool has_settled = false;  // else it ran out of runs, or was stopped
};

// Tells `notify` of each run, and writes nothing else. Throws model::Error, or model::Stopped if `stop` is
// set before the first run has ended.
Learnt learn(const LearnOptions& options);

}  // namespace semcep::engine
