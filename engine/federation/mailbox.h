#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "engine/federation/wire.h"

namespace semcep::engine::federation {

// What lies between a link's two threads: the portions that have come and are not taken yet, and what is
// asked of the other node. A change of that is a new edition, and drops those portions.
class Mailbox {
 public:
  struct Order {
    std::uint64_t edition = 0;  // 0 until there is one
    std::vector<Push> offers;
    Bookmark bookmark;  // after all that has come
  };

  Mailbox(Bookmark bookmark, bool has_statements);

  // These are for the run's thread.
  void offer(std::vector<Push> offers);
  std::optional<Frame> take();
  [[nodiscard]] const Bookmark& taken() const { return taken_; }
  [[nodiscard]] bool is_caught_up() const;

  // These are for the connection's.
  [[nodiscard]] Order order() const;
  [[nodiscard]] bool is_current(std::uint64_t edition) const;
  [[nodiscard]] bool has_room() const;
  void put(Frame frame, std::uint64_t edition);
  void lose_connection();
  // Gives up the least that may help: the events that statements would run through again, or else the
  // position.
  // True if it was the latter.
  bool skip_gap();

 private:
  void move(Bookmark& bookmark, const Frame& frame) const;

  bool has_statements_;
  Bookmark taken_;
  mutable std::mutex mutex_;
  Order order_;
  std::deque<Frame> frames_;
  std::size_t bytes_ = 0;
  bool is_at_end_ = false;
  bool has_skipped_ = false;
};

}  // namespace semcep::engine::federation
