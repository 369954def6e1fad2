// The latest matches of a program. Detection adds to it and never waits for a reader; each reader keeps only
// its place, and learns how many matches were dropped before it came to them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/service/definition.h"

namespace semcep::engine::service {

struct KeptMatch {
  std::string id;
  std::string event;
  std::string json;
  std::shared_ptr<const Revision> revision;  // that found it
};

// Any thread may use it.
class MatchRing {
 public:
  using Matches = std::vector<std::shared_ptr<const KeptMatch>>;
  using Place = std::uint64_t;  // the number of the next match to read

  struct Portion {
    std::uint64_t missed = 0;  // before these
    Matches matches;
    bool is_last = false;
  };

  explicit MatchRing(std::size_t bytes) : capacity_(bytes) {}

  // Leaves `matches` empty.
  void add(Matches& matches);
  // Readers get what is left, and then their last portion.
  void close();

  // The place before the last `count` matches, or before all that are kept.
  [[nodiscard]] Place before_last(std::uint64_t count) const;
  [[nodiscard]] std::optional<Place> after(std::string_view id) const;
  // Null if it is not kept.
  [[nodiscard]] std::shared_ptr<const KeptMatch> find(std::string_view id) const;

  // Waits for a match, but no more than `longest`, and moves `place` on.
  Portion read(Place& place, std::chrono::milliseconds longest) const;

 private:
  [[nodiscard]] Place end() const { return first_ + kept_.size(); }
  [[nodiscard]] std::optional<std::size_t> index_of(std::string_view id) const;

  std::size_t capacity_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::deque<std::shared_ptr<const KeptMatch>> kept_;
  Place first_ = 0;
  std::size_t bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace semcep::engine::service
