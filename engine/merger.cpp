#include "engine/merger.h"

#include <algorithm>

namespace semcep::engine {
namespace {

using model::Time;

constexpr std::size_t kAllStreams = ~std::size_t{0};

Time first_multiple_from(Time time, model::Duration period) {
  const model::Duration past = time % period;
  return model::shifted(time, past > 0 ? period - past : -past);
}

}  // namespace

void Merger::add_source(std::size_t stream, std::unique_ptr<connectors::EventSource> source) {
  feeds_.push_back({.stream = stream, .source = std::move(source)});
}

Merger::Feed* Merger::slowest_feed() {
  Feed* slowest = nullptr;
  for (Feed& feed : feeds_) {
    if (!feed.has_ended && (slowest == nullptr || feed.clock < slowest->clock)) slowest = &feed;
  }
  return slowest;
}

Merger::Horizon Merger::horizon() {
  if (const Feed* slowest = slowest_feed()) return {slowest->clock, slowest->stream};
  Time latest = end_;
  for (const Feed& feed : feeds_) latest = std::max(latest, feed.clock);
  return {latest, kAllStreams};
}

std::optional<Time> Merger::first_event_within(Horizon horizon) const {
  std::optional<Time> first;
  const auto consider = [&](Time time, std::size_t stream) {
    if (Horizon(time, stream) <= horizon && (!first || time < *first)) first = time;
  };
  for (const Feed& feed : feeds_) {
    if (feed.has_events()) consider(feed.held.times[feed.taken], feed.stream);
  }
  for (const Ticker& ticker : tickers_) {
    if (ticker.next) consider(*ticker.next, ticker.stream);
  }
  return first;
}

std::optional<Time> Merger::next_time() {
  for (;;) {
    if (const std::optional<Time> first = first_event_within(horizon())) {
      for (Ticker& ticker : tickers_) {
        if (!ticker.next) ticker.next = first_multiple_from(*first, ticker.period);
      }
      return first;
    }
    if (const Time known = horizon().first; known > clock_) return known;
    Feed* slowest = slowest_feed();
    if (slowest == nullptr) return std::nullopt;
    read(*slowest);
  }
}

void Merger::read(Feed& feed) {
  feed.taken = 0;
  feed.has_ended = !feed.source->read(feed.held);
  if (feed.has_ended) {
    feed.held.resize(0);
  } else {
    feed.clock = std::max(feed.clock, feed.held.clock);
  }
}

void Merger::take(Round& round, Time until) {
  Horizon limit = std::min(horizon(), Horizon(until, kAllStreams));
  for (const Ticker& ticker : tickers_) {
    model::Duration span = 0;
    if (!ticker.next || __builtin_mul_overflow(ticker.period, batch_size_ - 1, &span)) continue;
    limit = std::min(limit, Horizon(model::shifted(*ticker.next, span), kAllStreams));
  }
  for (Feed& feed : feeds_) take_from(feed, limit, round.batches[feed.stream]);
  for (Ticker& ticker : tickers_) take_from(ticker, limit, round.batches[ticker.stream]);
  round.clock = clock_ = std::max(clock_, limit.first);
}

void Merger::take_from(Feed& feed, Horizon horizon, model::EventBatch& batch) {
  const std::span<const Time> times = std::span(feed.held.times).subspan(feed.taken);
  const auto is_within = [&](Time time) { return Horizon(time, feed.stream) <= horizon; };
  const auto count = static_cast<std::size_t>(std::ranges::partition_point(times, is_within) - times.begin());
  if (count > 0 && count == feed.held.size()) {
    // The old batch goes back at its full size, so that the reader need not grow it again.
    std::swap(batch, feed.held);
    feed.taken = feed.held.size();
    return;
  }
  batch.resize(0);
  if (count > 0) batch.append(feed.held, feed.taken, feed.taken + count);
  feed.taken += count;
}

void Merger::take_from(Ticker& ticker, Horizon horizon, model::EventBatch& batch) const {
  batch.resize(0);
  for (; ticker.next && *ticker.next != model::kForever && Horizon(*ticker.next, ticker.stream) <= horizon;
       ticker.next = model::shifted(*ticker.next, ticker.period)) {
    batch.resize(batch.size() + 1);
    batch.times.back() = *ticker.next;
    if (const auto attribute = program_.streams[ticker.stream].schema.time_attribute) {
      batch.columns[*attribute].back() = model::Value::date_time(*ticker.next);
    }
  }
}

void Merger::mark(model::LiveTerms& live) {
  for (Feed& feed : feeds_) {
    feed.source->mark(live);
    if (feed.has_events()) feed.held.mark(live);
  }
}

}  // namespace semcep::engine
