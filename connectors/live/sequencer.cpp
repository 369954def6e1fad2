#include "connectors/live/sequencer.h"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

namespace semcep::connectors {
namespace {

using model::Time;

constexpr std::size_t kEventsAhead = std::size_t{1} << 17;  // of all lanes together
constexpr std::size_t kFewestTaken = 64;
constexpr model::Duration kPatience = 10 * model::kSecond;

std::string_view excuse_of(const LiveLane* lane) {
  if (lane == nullptr || !lane->progress.is_caught_up()) return "it is not connected, or cannot catch up";
  if (!lane->progress.has_heard() || lane->progress.heard().follows_wall_clock)
    return "it is silent, and --idle has not passed";
  return "it is silent, and its times do not follow the wall clock\n"
         R"(hint: a heartbeat such as {"@time": "2014-05-27T09:30:00Z"} moves it on)";
}

}  // namespace

void Sequencer::list_lanes() {
  entries_.clear();
  for (std::size_t stream = 0; stream < feeds_.streams.size(); ++stream) {
    for (LiveSource& source : feeds_.streams[stream].sources) {
      if (source.lanes.empty()) entries_.push_back({stream, &source, nullptr});
      for (const auto& lane : source.lanes) entries_.push_back({stream, &source, lane.get()});
    }
  }
}

bool Sequencer::take(Time now) {
  bool has_taken = false;
  for (LiveFeed& feed : feeds_.streams) {
    for (LiveSource& source : feed.sources) {
      if (source.has_ended) continue;
      for (const std::size_t count = source.transport->partitions(); source.partitions < count;
           ++source.partitions) {
        LiveLane& lane = feeds_.lane_of(feed, source, source.transport->name_of(source.partitions));
        lane.index = source.partitions;
        lane.precedent.is_cut_into_lines = source.transport->gives_lines();
        if (source.transport->own_decoder() != nullptr) lane.progress.follow_source();
        entries_.clear();
      }
    }
  }
  if (entries_.empty()) list_lanes();
  const std::size_t share = std::max(kFewestTaken, kEventsAhead / (2 * entries_.size() + 1));
  const std::size_t most = std::min(share, options_.reading.batch_size);
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    if (entry.source->has_ended || entry.lane == nullptr || !entry.lane->index) continue;
    const Decoder* const own = entry.source->transport->own_decoder();
    const std::size_t waiting = entry.lane->held.size() + (own != nullptr ? own->waiting() : 0);
    if (waiting < std::max(most, kFewestTaken) || !is_held_back(index)) has_taken |= take(entry, most, now);
  }
  for (LiveFeed& feed : feeds_.streams) {
    for (LiveSource& source : feed.sources) {
      const bool is_dry = runs_dry_ && std::ranges::none_of(source.lanes, [](const auto& lane) {
                            return lane->index.has_value();
                          });
      source.has_ended = source.has_ended || is_dry || source.transport->has_ended();
    }
  }
  return has_taken;
}

bool Sequencer::take(const Entry& entry, std::size_t most, Time now) {
  LiveLane& lane = *entry.lane;
  Transport& transport = *entry.source->transport;
  messages_.clear();
  transport.take(*lane.index, most, messages_);
  const bool has_taken = !messages_.empty();
  if (has_taken) {
    const bool had_heard = lane.progress.has_heard();
    Decoder* const own = transport.own_decoder();
    lane.admit(messages_, own != nullptr ? *own : *feeds_.streams[entry.stream].decoder,
               feeds_.clock_of(entry.stream), now);
    // A sender that starts on an empty topic reaches its partitions one after the other.
    for (const auto& other : entry.source->lanes) {
      if (had_heard || !lane.progress.has_heard()) break;
      if (!other->progress.has_heard()) other->progress.expect_message(now);
    }
  }
  lane.progress.observe(messages_.size() < most && transport.is_caught_up(*lane.index), now);
  if (runs_dry_ && !has_taken) lane.index.reset();
  return has_taken;
}

Sequencer::Place Sequencer::watermark_of(std::size_t entry) const {
  const auto [stream, source, lane] = entries_[entry];
  if (lane == nullptr) return {source->has_ended ? model::kForever : model::kDawn, entry};
  return {source->awaits(*lane) ? lane->progress.watermark() : model::kForever, entry};
}

// After a release: whether it has events that wait for another lane alone.
bool Sequencer::is_held_back(std::size_t entry) const {
  const LiveLane* const lane = entries_[entry].lane;
  return lane != nullptr && !lane->held.empty() && lane->held.first_time() <= watermark_of(entry).first;
}

void Sequencer::release() {
  if (entries_.empty()) list_lanes();
  horizon_ = {model::kForever, entries_.size()};
  for (std::size_t index = 0; index < entries_.size(); ++index)
    horizon_ = std::min(horizon_, watermark_of(index));

  bool is_beat = false;
  heap_.clear();
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const auto [stream, source, lane] = entries_[index];
    if (lane == nullptr) continue;
    if (!lane->held.empty()) heap_.emplace_back(lane->held.first_time(), index);
    is_beat |= source->awaits(*lane) && lane->progress.is_beating() &&
               lane->progress.heard().newest <= horizon_.first;
  }
  std::ranges::make_heap(heap_, std::greater());
  while (!heap_.empty() && heap_.front() <= horizon_) {
    std::ranges::pop_heap(heap_, std::greater());
    Place& next = heap_.back();
    const Place limit = heap_.size() > 1 ? std::min(horizon_, heap_.front()) : horizon_;
    const std::size_t stream = entries_[next.second].stream;
    Holding& held = entries_[next.second].lane->held;
    model::EventBatch& ready = feeds_.streams[stream].ready;
    do {
      feeds_.released = std::max(feeds_.released, {next.first, held.release_first(ready) ? stream : 0});
      if (!held.empty()) next.first = held.first_time();
    } while (!held.empty() && next <= limit);
    if (held.empty()) {
      heap_.pop_back();
    } else {
      std::ranges::push_heap(heap_, std::greater());
    }
  }
  if (is_beat) feeds_.released = std::max(feeds_.released, {horizon_.first, 0});
}

void Sequencer::blame(Time now) {
  bool holds_back = false;
  for (std::size_t index = 0; index < entries_.size() && !holds_back; ++index)
    holds_back = is_held_back(index);
  if (std::exchange(stuck_at_, holds_back ? horizon_ : Place(model::kForever, 0)) != horizon_ || !holds_back)
    stuck_since_ = now;
  if (now - stuck_since_ < model::shifted(kPatience, options_.idle) || !options_.reading.notify) return;
  const auto [stream, source, lane] = entries_[horizon_.second];
  if (std::exchange(lane != nullptr ? lane->has_been_blamed : source->has_been_blamed, true)) return;
  options_.reading.notify(
      fmt::format("{}: note: the events of other sources or partitions wait for this one: {}",
                  lane != nullptr ? lane->name() : source->shown, excuse_of(lane)));
}

}  // namespace semcep::connectors
