#pragma once

#include <utility>
#include <vector>

#include "connectors/live/feeds.h"

namespace semcep::connectors {

// Takes messages from the transports into the lanes, and puts in order what no lane can precede any more.
class Sequencer {
 public:
  // Both must outlive it.
  Sequencer(LiveFeeds& feeds, const LiveOptions& options) : feeds_(feeds), options_(options) {}

  // Asks once for each lane that is not far ahead. False if none had a message. Throws model::DataError.
  bool take(model::Time now);
  // From now on, a lane ends as soon as it has no message.
  void run_dry() { runs_dry_ = true; }
  // Moves events to their streams' `ready`.
  void release();
  // Tells of a lane that has held the others back for long.
  void blame(model::Time now);

 private:
  struct Entry {
    std::size_t stream;
    LiveSource* source;
    LiveLane* lane;  // null for a source that has none yet
  };
  using Place = std::pair<model::Time, std::size_t>;  // a time, and an index of `entries_`

  void list_lanes();
  bool take(const Entry& entry, std::size_t most, model::Time now);
  [[nodiscard]] Place watermark_of(std::size_t entry) const;
  [[nodiscard]] bool is_held_back(std::size_t entry) const;

  LiveFeeds& feeds_;
  const LiveOptions& options_;
  bool runs_dry_ = false;
  std::vector<Entry> entries_;
  Place horizon_{model::kDawn, 0};  // the least watermark
  std::vector<Message> messages_;
  std::vector<Place> heap_;
  Place stuck_at_{model::kForever, 0};
  model::Time stuck_since_ = 0;
};

}  // namespace semcep::connectors
