#include "engine/merger.h"

#include <algorithm>
#include <utility>

#include "model/state.h"

namespace semcep::engine {
namespace {

using model::Time;

constexpr std::size_t kAll = ~std::size_t{0};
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
    if (!read(*slowest)) return model::kDawn;
  }
}

// False if that has brought nothing new.
bool Merger::read(Feed& feed) {
  feed.taken = kAll;  // if reading is interrupted, the batch means nothing
  feed.has_ended = !feed.source->read(feed.held);
  if (feed.has_ended) return true;
  feed.taken = 0;
  const Time before = std::exchange(feed.clock, std::max(feed.clock, feed.held.clock));
  return feed.has_events() || feed.clock > before;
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
  if (!feed.has_events()) return batch.resize(0);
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

std::string Merger::part_for(std::string_view what, std::size_t stream) const {
  return std::string(what) + " " + program_.streams[stream].schema.name;
}

void Merger::save(Checkpoint& checkpoint, const model::TermTable& terms) const {
  set_clock_in(checkpoint, clock_);
  for (const Ticker& ticker : tickers_) {
    if (!ticker.next) continue;
    model::StateWriter out;
    out.integer(ticker.period);
    out.integer(*ticker.next);
    checkpoint.parts[part_for("ticker", ticker.stream)] = out.take();
  }
  for (const Feed& feed : feeds_) {
    model::StateWriter out(&terms);
    out.integer(feed.clock);
    out.events(feed.held, std::min(feed.taken, feed.held.size()), program_.streams[feed.stream].schema);
    checkpoint.parts[part_for("held", feed.stream)] = out.take();
  }
}

Time Merger::clock_in(const Checkpoint& checkpoint) {
  const std::string_view saved = checkpoint.part("clock");
  return saved.empty() ? model::kDawn : model::StateReader(saved).integer();
}

void Merger::set_clock_in(Checkpoint& checkpoint, Time clock) {
  model::StateWriter out;
  out.integer(clock);
  checkpoint.parts["clock"] = out.take();
}

Time Merger::clock_in(const Checkpoint& checkpoint, const std::string& stream) {
  model::StateReader held(checkpoint.part("held " + stream));
  return std::max(clock_in(checkpoint), held.at_end() ? model::kDawn : held.integer());
}

void Merger::restore(const Checkpoint& checkpoint, model::TermTable& terms) {
  clock_ = clock_in(checkpoint);
  for (Ticker& ticker : tickers_) {
    model::StateReader in(checkpoint.part(part_for("ticker", ticker.stream)));
    if (!in.at_end() && in.integer() == ticker.period) ticker.next = in.integer();
  }
  for (Feed& feed : feeds_) {
    model::StateReader in(checkpoint.part(part_for("held", feed.stream)), &terms);
    if (in.at_end()) continue;
    feed.clock = in.integer();
    feed.held = in.events(program_.streams[feed.stream].schema);
  }
}

}  // namespace semcep::engine
