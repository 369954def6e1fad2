#pragma once

#include <string>
#include <vector>

#include "engine/run.h"

namespace semcep::engine::service {

// What the operator has configured; docs/service.md describes it.
struct ServiceOptions {
  std::string state = "semcep-state";      // a folder
  std::vector<std::string> programs;       // paths
  std::vector<std::string> resources;      // `[name=]source`
  std::vector<std::string> inputs;         // `stream=URL`
  std::vector<std::string> outputs;        // `[name=]URL`
  std::vector<std::string> published;      // streams of those programs
  std::string accept_push = "statements";  // a federation::PushLevel
  // For every program. Its `params` are for those from the command line alone.
  RunOptions run;
  // In bytes, and for each program.
  std::size_t queue_size = std::size_t{16} << 20;      // of posted events that wait, by stream
  std::size_t history_size = std::size_t{16} << 20;    // of recent events, and as much of recent matches
  std::size_t retained_size = std::size_t{256} << 20;  // of the log of a published stream
};

}  // namespace semcep::engine::service
