#pragma once

#include <map>
#include <vector>

#include "connectors/source.h"

namespace semcep::engine {

// The events that have been pushed to one stream. They wait until they are released, and are then read in the
// order of their times, their lines and their arrival. Reading never waits.
class Inbox final : public connectors::EventSource {
 public:
  Inbox(std::size_t columns, std::size_t batch_size) : width_(columns), batch_size_(batch_size) {
    clear(ready_);
  }

  // None may be before the clock. It leaves `events` in any state. `group` is only kept for `held`.
  void add(model::EventBatch& events, std::size_t group = 0);
  // Of the events up to `until`. No event before `clock` will be added any more.
  void release(model::Time until, model::Time clock);
  // Once all that is released has been read, the stream ends.
  void close() { is_closed_ = true; }

  [[nodiscard]] model::Time clock() const { return clock_; }
  // Copies of the events that have not been read, in order, by group.
  [[nodiscard]] std::map<std::size_t, model::EventBatch> held();

  bool read(model::EventBatch& batch) override;
  void mark(model::LiveTerms& live) override;

 private:
  struct Waiting {
    model::Time time = 0;
    std::uint64_t line = 0;
    std::uint64_t arrival = 0;
    std::uint32_t slot = 0;
    std::uint32_t group = 0;

    friend auto operator<=>(const Waiting&, const Waiting&) = default;
  };

  void clear(model::EventBatch& batch) const;
  void unpack_last();
  [[nodiscard]] std::span<model::Value> cells_of(std::uint32_t slot) {
    return {cells_.data() + slot * width_, width_};
  }
  void append(std::span<const Waiting> events, model::EventBatch& batch);
  void drop_read();

  std::size_t width_;
  std::size_t batch_size_;
  model::Time clock_ = model::kDawn;
  model::Time clock_read_ = model::kDawn;
  bool is_closed_ = false;

  // Events pass through these in turn. Those that come in order and are due at once go from the first to the
  // last, without a copy.
  model::EventBatch last_;
  std::size_t last_group_ = 0;
  std::vector<Waiting> unsorted_;  // since the last release
  std::vector<Waiting> heap_;
  model::EventBatch ready_;
  std::size_t read_ = 0;

  std::vector<model::Value> cells_;  // by slot
  std::vector<std::uint32_t> free_slots_;
  std::uint32_t slots_ = 0;
  std::uint64_t arrivals_ = 0;
};

}  // namespace semcep::engine
