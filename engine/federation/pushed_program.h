#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/federation/portion.h"
#include "engine/federation/wire.h"
#include "engine/run.h"

namespace semcep::engine::federation {

// Of `host`, only `resources`, `max_memory` and `stop` count: a pushed program names no other file or URL.
RunOptions options_of(const Push& push, const RunOptions& host);

// Runs a Push over a stream, record by record: on the node that has the stream or, if that declines, at the
// reader. The same records always give the same portions, wherever the state was saved in between. Use it
// on one thread. Failures throw model::Error.
class PushedProgram {
 public:
  // `state` is what `save` gave, or empty. It refuses what is more than `level` allows.
  PushedProgram(const Push& push, PushLevel level, const RunOptions& host, std::string_view state);
  ~PushedProgram();

  // Those of the events that it takes and gives.
  [[nodiscard]] const model::Schema& schema() const;
  [[nodiscard]] model::TermTable& terms();
  [[nodiscard]] bool has_filters() const;

  // Gives the rows, and the events that are wanted: all, or those that have passed a filter or caused a row.
  // Its values last until the next call.
  Portion run(model::EventBatch events, bool wants_all);
  // The next event is wanted in any case. An EVERY stream and the timeline of rules begin with it.
  void want_next_event();
  [[nodiscard]] std::vector<std::string> take_notes();
  [[nodiscard]] std::string save();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

// When a state is saved. It may be as large as the events in a window, so it waits for many times its size of
// the stream to have passed, but not so long that the events since the last one are no longer kept.
class SavingPace {
 public:
  SavingPace(std::uint64_t offset, std::size_t size, std::size_t most_bytes)
      : offset_(offset), size_(size), most_bytes_(most_bytes) {}

  [[nodiscard]] bool is_due(std::uint64_t offset) const {
    constexpr std::size_t kBytesForEachOfState = 100;
    constexpr std::size_t kFewestBytes = std::size_t{64} << 10;
    return offset - offset_ >= std::min(most_bytes_, std::max(kFewestBytes, kBytesForEachOfState * size_));
  }
  void saved(std::uint64_t offset, std::size_t size) {
    offset_ = offset;
    size_ = size;
  }

 private:
  std::uint64_t offset_;
  std::size_t size_;
  std::size_t most_bytes_;
};

}  // namespace semcep::engine::federation
