#include "engine/service/match_ring.h"

#include <algorithm>

namespace semcep::engine::service {
namespace {

// What a reader that has stalled can hold on to.
constexpr std::size_t kPortionBytes = std::size_t{64} << 10;

std::size_t size_of(const KeptMatch& match) {
  constexpr std::size_t kBookkeeping = 200;
  return match.id.size() + match.event.size() + match.json.size() + kBookkeeping;
}

}  // namespace

void MatchRing::add(Matches& matches) {
  if (matches.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    for (std::shared_ptr<const KeptMatch>& match : matches)
      bytes_ += size_of(*kept_.emplace_back(std::move(match)));
    for (; bytes_ > capacity_ && kept_.size() > 1; ++first_) {
      bytes_ -= size_of(*kept_.front());
      kept_.pop_front();
    }
  }
  matches.clear();
  changed_.notify_all();
}

void MatchRing::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

MatchRing::Place MatchRing::before_last(std::uint64_t count) const {
  const std::lock_guard lock(mutex_);
  return end() - std::min<std::uint64_t>(count, kept_.size());
}

std::optional<std::size_t> MatchRing::index_of(std::string_view id) const {
  for (std::size_t index = kept_.size(); index-- > 0;) {
    if (kept_[index]->id == id) return index;
  }
  return std::nullopt;
}

std::optional<MatchRing::Place> MatchRing::after(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  const std::optional<std::size_t> index = index_of(id);
  return index ? std::optional(first_ + *index + 1) : std::nullopt;
}

std::shared_ptr<const KeptMatch> MatchRing::find(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  const std::optional<std::size_t> index = index_of(id);
  return index ? kept_[*index] : nullptr;
}

MatchRing::Portion MatchRing::read(Place& place, std::chrono::milliseconds longest) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest, [&] { return place < end() || is_closed_; });
  Portion portion{.missed = first_ - std::min(first_, place)};
  place += portion.missed;
  for (std::size_t bytes = 0; place < end() && bytes < kPortionBytes; ++place)
    bytes += size_of(*portion.matches.emplace_back(kept_[place - first_]));
  portion.is_last = is_closed_ && place == end();
  return portion;
}

}  // namespace semcep::engine::service
