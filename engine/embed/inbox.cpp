#include "engine/embed/inbox.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace semcep::engine {
namespace {

bool is_in_order(const model::EventBatch& events) {
  return std::ranges::is_sorted(events.times) && std::ranges::is_sorted(events.lines);
}

}  // namespace

void Inbox::clear(model::EventBatch& batch) const {
  batch.columns.resize(width_);
  batch.resize(0);
}

void Inbox::add(model::EventBatch& events, std::size_t group) {
  unpack_last();
  std::swap(last_, events);
  last_group_ = group;
}

void Inbox::unpack_last() {
  for (std::size_t row = 0; row < last_.size(); ++row) {
    if (free_slots_.empty()) {
      free_slots_.push_back(slots_++);
      cells_.resize(slots_ * width_);
    }
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    std::ranges::transform(last_.columns, cells_of(slot).begin(),
                           [row](const auto& column) { return column[row]; });
    unsorted_.push_back(
        {last_.times[row], last_.lines[row], arrivals_++, slot, static_cast<std::uint32_t>(last_group_)});
  }
  clear(last_);
}

void Inbox::append(std::span<const Waiting> events, model::EventBatch& batch) {
  constexpr std::size_t kAhead = 16;
  const std::size_t first = batch.size();
  batch.columns.resize(width_);
  batch.resize(first + events.size());
  for (std::size_t at = 0; at < events.size(); ++at) {
    if (at + kAhead < events.size()) {
      const std::span<const model::Value> later = cells_of(events[at + kAhead].slot);
      __builtin_prefetch(later.data());
      __builtin_prefetch(later.data() + later.size());
    }
    batch.times[first + at] = events[at].time;
    batch.lines[first + at] = events[at].line;
    auto column = batch.columns.begin();
    for (const model::Value value : cells_of(events[at].slot)) (*column++)[first + at] = value;
  }
}

void Inbox::release(model::Time until, model::Time clock) {
  clock_ = std::max(clock_, clock);
  drop_read();
  const bool can_pass = ready_.size() == 0 && unsorted_.empty() && heap_.empty() && last_.size() > 0 &&
                        last_.times.back() <= until && is_in_order(last_);
  if (can_pass) return std::swap(ready_, last_);

  unpack_last();
  const auto is_due = [until](const Waiting& event) { return event.time <= until; };
  std::vector<Waiting>& due = unsorted_;
  std::erase_if(due, [&](const Waiting& event) {
    if (is_due(event)) return false;
    heap_.push_back(event);
    std::ranges::push_heap(heap_, std::greater());
    return true;
  });
  // Before the sort, so that the next events are written to neighbouring slots.
  for (const Waiting& event : due) free_slots_.push_back(event.slot);
  if (!std::ranges::is_sorted(due)) std::ranges::sort(due);
  const auto recent = std::ssize(due);
  for (; !heap_.empty() && is_due(heap_.front()); heap_.pop_back()) {
    due.push_back(heap_.front());
    free_slots_.push_back(heap_.front().slot);
    std::ranges::pop_heap(heap_, std::greater());
  }
  std::ranges::inplace_merge(due, due.begin() + recent);
  append(due, ready_);
  due.clear();
}

// While another stream is behind, this one may never be read to its end.
void Inbox::drop_read() {
  if (read_ == 0 || read_ < ready_.size() / 2) return;
  model::EventBatch rest;
  rest.append(ready_, std::exchange(read_, 0), ready_.size());
  ready_ = std::move(rest);
}

bool Inbox::read(model::EventBatch& batch) {
  const std::size_t left = ready_.size() - read_;
  if (left == 0 && is_closed_ && clock_read_ == clock_) return false;
  if (read_ == 0 && left > 0 && left <= batch_size_) {
    std::swap(batch, ready_);
    clear(ready_);
  } else {
    clear(batch);
    const std::size_t begin = std::exchange(read_, read_ + std::min(left, batch_size_));
    batch.append(ready_, begin, read_);
    if (read_ == ready_.size()) {
      clear(ready_);
      read_ = 0;
    }
  }
  batch.clock = clock_read_ = ready_.size() == 0 ? clock_ : batch.times.back();
  return true;
}

std::map<std::size_t, model::EventBatch> Inbox::held() {
  unpack_last();
  std::map<std::size_t, model::EventBatch> groups;
  if (read_ < ready_.size()) groups[0].append(ready_, read_, ready_.size());
  std::vector<Waiting> all = heap_;
  all.insert(all.end(), unsorted_.begin(), unsorted_.end());
  std::ranges::sort(all);
  for (const Waiting& event : all) append({&event, 1}, groups[event.group]);
  return groups;
}

void Inbox::mark(model::LiveTerms& live) {
  last_.mark(live);
  ready_.mark(live);
  for (const std::vector<Waiting>* events : {&unsorted_, &heap_}) {
    for (const Waiting& event : *events) live.keep(cells_of(event.slot));
  }
}

}  // namespace semcep::engine
