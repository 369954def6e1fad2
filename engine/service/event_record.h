// The latest events of a program, by value and whatever source they came from, so that `why` can replay them.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/job.h"
#include "engine/merger.h"

namespace semcep::engine::service {

// Any thread may use it. Streams and attributes go by their names, so it lasts over a replace.
class EventRecord {
 public:
  // The events of one stream in one round.
  struct Piece {
    std::string stream;
    model::Time first = 0;
    model::Time last = 0;
    std::string events;
  };

  // Some of the record, which stays as it is while the record moves on.
  struct Excerpt {
    std::vector<std::shared_ptr<const Piece>> pieces;
    model::Time forgotten = model::kDawn;  // the latest time of an event that was dropped
  };

  explicit EventRecord(std::size_t bytes) : capacity_(bytes) {}

  void add(const Job& job, const Round& round);
  // A run that goes back to a checkpoint will see the later events again.
  void forget_after(model::Time clock);

  [[nodiscard]] Excerpt until(model::Time last) const;

 private:
  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<const Piece>> pieces_;
  std::size_t bytes_ = 0;
  model::Time forgotten_ = model::kDawn;
};

// The events of `stream` from the time `first` to `last`, and then a clock that is past `last`. It borrows
// all that is passed by reference.
std::unique_ptr<connectors::EventSource> replay_of(const EventRecord::Excerpt& excerpt,
                                                   const model::Schema& stream, model::Time first,
                                                   model::Time last, model::TermTable& terms);

}  // namespace semcep::engine::service
