#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "engine/testing/case_file.h"
#include "model/time.h"

namespace semcep::engine::testing {

struct TestOptions {
  Arguments extra;                 // added to the last command, if that is a `run`
  model::Duration time_limit = 0;  // of each command
};

// Runs a case in a scratch folder. Returns what is wrong, in lines for the user: none if it passes.
// Throws model::Stopped once `stop` is set.
std::vector<std::string> judge(const Case& test, const TestOptions& options, const std::atomic<bool>& stop);

}  // namespace semcep::engine::testing
