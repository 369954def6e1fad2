#include "engine/service/activity.h"

#include <algorithm>

#include "model/text.h"

namespace semcep::engine::service {
namespace {

constexpr model::Duration kRemembered = 120 * model::kSecond;
constexpr std::size_t kMostKept = 100;
constexpr std::size_t kLongestRecord = 1000;
constexpr std::size_t kLongestNote = 10'000;

model::Time second_of(model::Time time) { return time - time % model::kSecond; }

template <typename T>
void keep(std::deque<T>& kept, T latest) {
  if (kept.size() == kMostKept) kept.pop_front();
  kept.push_back(std::move(latest));
}

}  // namespace

void Activity::count(const RunStats& before, const RunStats& after, model::Time clock) {
  const model::Time now = second_of(wall_clock());
  const std::lock_guard lock(mutex_);
  totals_.events += after.events - before.events;
  totals_.matches += after.matches - before.matches;
  totals_.kb_requests += after.kb_requests - before.kb_requests;
  totals_.kb_rows += after.kb_rows - before.kb_rows;
  totals_.clock = std::max(totals_.clock, clock);
  for (std::size_t at = 0; at < after.matches_by_event.size(); ++at) {
    const auto& [event, matches] = after.matches_by_event[at];
    const bool is_first = before.matches_by_event.empty();
    if (const std::uint64_t more = matches - (is_first ? 0 : before.matches_by_event[at].second); more > 0)
      totals_.matches_by_event[event] += more;
  }
  seconds_[now].events += after.events - before.events;
  seconds_[now].matches += after.matches - before.matches;
  seconds_.erase(seconds_.begin(), seconds_.lower_bound(now - kRemembered));
}

void Activity::add_note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  keep(notes_, {wall_clock(), std::string(model::trimmed(text).substr(0, kLongestNote))});
}

void Activity::add_reject(const model::Reject& reject) {
  const std::lock_guard lock(mutex_);
  ++totals_.rejected;
  keep(rejects_,
       {reject.source, reject.line, reject.reason, reject.hint, reject.record.substr(0, kLongestRecord)});
}

Totals Activity::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

std::vector<Activity::Second> Activity::seconds() const {
  const model::Time now = second_of(wall_clock());
  const std::lock_guard lock(mutex_);
  std::vector<Second> seconds;
  for (model::Time time = std::max(second_of(started_), now - kRemembered); time < now;
       time += model::kSecond) {
    const auto found = seconds_.find(time);
    seconds.emplace_back(found == seconds_.end() ? Second() : found->second).time = time;
  }
  return seconds;
}

std::vector<Activity::Note> Activity::notes() const {
  const std::lock_guard lock(mutex_);
  return {notes_.begin(), notes_.end()};
}

std::vector<model::Reject> Activity::rejects() const {
  const std::lock_guard lock(mutex_);
  return {rejects_.begin(), rejects_.end()};
}

}  // namespace semcep::engine::service
