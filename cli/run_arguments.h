// The arguments that the commands which run a program have in common.
#pragma once

#include "cli/command.h"
#include "engine/run.h"

namespace semcep::cli {

struct RunArguments {
  engine::RunOptions options;
  std::string on_error;
  std::uint64_t threads = 1;
  bool rereads_input = false;  // then help offers no pipe
  bool offers_emit = true;

  // Completes `options` once the command line has been read: notes go to standard error, and the first
  // SIGINT or SIGTERM sets `stop`.
  const engine::RunOptions& settle();
};

// The program, its inputs and its knowledge, and how they are read.
void add_run_arguments(Command command, RunArguments& arguments);
std::vector<std::string> plan_strategies();
// `--plan`, for the commands that follow one plan.
void add_plan_option(Command command, engine::RunOptions& options);
// For the commands that may run for long.
void add_live_options(Command command, engine::RunOptions& options);

// A slip such as `--input a.csv --output a.csv` would destroy the user's data. Each output is a flag and a
// path.
void refuse_overwriting(const engine::RunOptions& options,
                        const std::vector<std::pair<std::string, std::string>>& outputs);

}  // namespace semcep::cli
