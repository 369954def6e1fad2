// What LiveInputs holds: streams, their sources, and the sources' lanes, each in the order that breaks ties.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "connectors/live/lane.h"

namespace semcep::connectors {

struct LiveSource {
  std::string shown;
  std::string position;                  // from which it was resumed
  std::unique_ptr<Transport> transport;  // null for one that only an earlier run has named
  std::uint64_t number = 0;              // no other source of the stream has had it
  bool has_many_senders = false;
  bool is_restored = false;
  bool has_ended = false;
  bool has_been_blamed = false;
  std::size_t partitions = 0;  // that the transport has told of
  std::vector<std::unique_ptr<LiveLane>> lanes;

  [[nodiscard]] bool awaits(const LiveLane& lane) const {
    return !has_ended && (lane.index || partitions == 0);
  }
};

struct LiveFeed {
  const model::Schema* schema = nullptr;
  std::unique_ptr<Decoder> decoder;
  std::deque<LiveSource> sources;
  std::uint64_t sources_ever = 0;
  model::EventBatch ready;  // put in order
  std::size_t given = 0;    // of `ready`
  model::Time given_clock = model::kDawn;
};

class LiveFeeds {
 public:
  explicit LiveFeeds(const LiveOptions& options) : options_(options) {}

  // It is added if it is new.
  LiveLane& lane_of(const LiveFeed& feed, LiveSource& source, const std::string& partition);

  // Nothing that is put in order from now on is before it.
  [[nodiscard]] model::Time clock_of(std::size_t stream) const {
    return model::shifted(released.first, stream < released.second ? 1 : 0);
  }

  std::deque<LiveFeed> streams;
  // The newest event or heartbeat that has been put in order, and the last stream with an event at that time.
  std::pair<model::Time, std::size_t> released{model::kDawn, 0};

 private:
  const LiveOptions& options_;
  SaidOnce said_;
};

}  // namespace semcep::connectors
