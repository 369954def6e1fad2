#pragma once

#include <string>

#include "engine/run.h"

namespace semcep::cli {

// What `--stats` writes.
std::string stats_as_json(const engine::RunStats& stats);

// The closing lines on standard error.
std::string summary(const engine::RunStats& stats, const engine::RunOptions& options, bool interrupted);

}  // namespace semcep::cli
