// What a program has done since the service started, over all of its revisions.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "connectors/wall_clock.h"
#include "engine/run.h"
#include "model/batch.h"

namespace semcep::engine::service {

using connectors::wall_clock;

struct Totals {
  std::uint64_t events = 0;
  std::uint64_t matches = 0;
  std::uint64_t rejected = 0;
  std::uint64_t kb_requests = 0;
  std::uint64_t kb_rows = 0;
  std::map<std::string, std::uint64_t> matches_by_event;
  model::Time clock = model::kDawn;
};

// Any thread may use it.
class Activity {
 public:
  struct Second {
    model::Time time = 0;  // its start, by the wall clock
    std::uint64_t events = 0;
    std::uint64_t matches = 0;
  };
  struct Note {
    model::Time time = 0;
    std::string text;
  };

  // Adds what a run has done between two of its counts.
  void count(const RunStats& before, const RunStats& after, model::Time clock);
  void add_note(const std::string& text);
  void add_reject(const model::Reject& reject);

  [[nodiscard]] Totals totals() const;
  // These give the last few, the oldest first. The second that is under way is left out.
  [[nodiscard]] std::vector<Second> seconds() const;
  [[nodiscard]] std::vector<Note> notes() const;
  [[nodiscard]] std::vector<model::Reject> rejects() const;

 private:
  mutable std::mutex mutex_;
  model::Time started_ = wall_clock();
  Totals totals_;
  std::map<model::Time, Second> seconds_;
  std::deque<Note> notes_;
  std::deque<model::Reject> rejects_;
};

}  // namespace semcep::engine::service
