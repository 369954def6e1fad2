// One input under several plans.
#pragma once

#include "engine/compare/trial.h"

namespace semcep::engine::compare {

struct CompareOptions {
  RunOptions run;                  // its `plan` and `output` are not read
  std::vector<std::string> plans;  // strategies or files; none: every strategy
  bool sweep = false;
  std::function<void(const std::string&)> on_trial;  // is told what is about to run
};

// The trials of one program. All have found the same matches.
struct Trials {
  std::vector<Trial> plans;

  // These compare with the plan `single`, and are none if it was not run or has nothing of the kind.
  [[nodiscard]] std::optional<double> speedup(const Trial& trial) const;
  [[nodiscard]] std::optional<double> saved(const Trial& trial, std::uint64_t Cost::*what) const;
};

struct Comparison {
  std::string program;
  bool cached = true;
  Trials whole;
  // Element i has the blocks cut down to i + 1 subgraphs. Plans from files fit the whole program alone.
  std::vector<Trials> sweep;
};

// Throws model::DataError, with the first difference, if two plans find different matches, and
// model::Stopped once `run.stop` is set.
Comparison compare_plans(const CompareOptions& options);

}  // namespace semcep::engine::compare
