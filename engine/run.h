// A whole run: a program, its inputs and its knowledge in; complex events and figures out.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/time.h"

namespace semcep::model {
struct Reject;
}  // namespace semcep::model

namespace semcep::engine {

struct RunProgress {
  std::string activity;  // such as `detecting`
  std::uint64_t count = 0;
  std::optional<double> share;  // of the activity that is done; unknown with a pipe
  std::string unit = "event";
};

// The options of `semcep run`; docs/cli.md describes them.
struct RunOptions {
  std::string program;                 // a path
  std::vector<std::string> inputs;     // `[stream=]source`
  std::vector<std::string> knowledge;  // `[name=]source`
  std::map<std::string, std::string> params;
  std::optional<std::string> program_text;                      // in place of the file's
  std::optional<std::map<std::string, std::string>> resources;  // as patterns::CompileOptions has them
  std::vector<std::string> emit;
  bool may_emit_nothing = false;  // as a program that only publishes its streams does
  std::string output;
  std::string format;
  std::string rejects;
  std::optional<model::Duration> max_delay;
  std::optional<model::Duration> max_ahead;
  std::optional<model::Duration> idle;
  bool skip_rejects = false;
  bool skip_live_rejects = true;
  bool close_windows = false;
  bool writes_stores = false;  // else what rules add to a store or remove from it lasts for the run
  double speed = 0;            // 0: as fast as it goes
  std::size_t threads = 1;
  std::optional<std::size_t> max_memory;
  std::string plan = "auto";  // a strategy, or a file
  bool no_cache = false;
  std::optional<model::Duration> max_latency;
  std::string kb_on_error;  // empty: `wait` with a live source, else `stop`
  std::string checkpoint;   // a folder
  std::optional<model::Duration> checkpoint_every;

  // No answer depends on these; tests make them small.
  std::size_t batch_size = 4096;
  std::size_t cache_size = std::size_t{256} << 20;
  std::size_t reclaim_after = std::size_t{16} << 20;  // bytes of new terms

  std::function<void(const std::string&)> notify;  // warnings and notes for the user, a whole message each
  std::function<void(const model::Reject&)> on_reject;
  // Called a few times a second in a long run; with nothing when what it shows has to make room or go.
  std::function<void(const std::optional<RunProgress>&)> on_progress;
  const std::atomic<bool>* stop = nullptr;  // set to end the run early and in good order
};

struct RunStats {
  std::uint64_t events = 0;
  std::uint64_t matches = 0;
  std::uint64_t pending = 0;
  std::uint64_t rejected = 0;
  double seconds = 0;
  std::uint64_t kb_requests = 0;
  std::uint64_t kb_rows = 0;
  std::uint64_t kb_bytes = 0;
  std::vector<std::pair<std::string, std::uint64_t>> matches_by_event;
};

// Throws model::Error. The matches found until then have been written, and `stats` counts them.
void run(const RunOptions& options, RunStats& stats);

}  // namespace semcep::engine
