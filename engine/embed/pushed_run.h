#pragma once

#include <vector>

#include "engine/embed/inbox.h"
#include "engine/replay.h"

namespace semcep::engine {

// A run whose events come from its caller. It borrows all that is passed by reference.
class PushedRun {
 public:
  // Opens the knowledge, and an Inbox for each of `streams`. `saved` has no parts at the first start.
  PushedRun(Job& job, const RunOptions& options, const std::vector<std::size_t>& streams,
            model::ResultSink& sink, const Checkpoint& saved);

  // Null unless it is one of those streams.
  [[nodiscard]] Inbox* inbox(std::size_t stream) const { return inboxes_[stream]; }
  // Of all that has been released. No Value may be held across it, but by an Inbox.
  void detect();
  // Releases the rest, and lets the clock reach `newest`.
  void finish(model::Time newest);

  // All but what the inboxes hold.
  [[nodiscard]] Checkpoint save();
  [[nodiscard]] RunStats stats();

 private:
  void heed_stop() const;

  const RunOptions& options_;
  kb::Knowledge knowledge_;
  std::vector<Inbox*> inboxes_;  // by stream; the replay owns them
  Replay replay_;
};

// How the knowledge is planned for a run that lasts, and whose size nobody knows.
enrichment::Options open_ended_planning(const Job& job, const RunOptions& options);

}  // namespace semcep::engine
