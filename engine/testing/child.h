#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "model/time.h"

namespace semcep::engine::testing {

struct Outcome {
  std::optional<int> status;  // none if it did not end by itself
  std::string ending;         // in words: `exit status 2`
  std::string output;
  std::string errors;
};

// Runs this very executable in `folder`, with no shell and nothing on standard input. It is killed if it
// exceeds `time_limit` or writes without end. Once `stop` is set, it is killed and model::Stopped is thrown.
Outcome run_child(std::vector<std::string> arguments, const std::string& folder, model::Duration time_limit,
                  const std::atomic<bool>& stop);

}  // namespace semcep::engine::testing
