#include "engine/checkpoint/bookmark.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "model/diagnostic.h"
#include "model/state.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

using connectors::EventSource;
using model::EventBatch;

void drop_first(std::size_t count, EventBatch& batch) {
  if (count == 0) return;
  EventBatch rest{.clock = batch.clock};
  rest.append(batch, count, batch.size());
  batch = std::move(rest);
}

class NotBefore final : public EventSource {
 public:
  NotBefore(model::Time clock, std::unique_ptr<EventSource> source, std::string stream,
            connectors::SourceOptions options)
      : clock_(clock), source_(std::move(source)), stream_(std::move(stream)), options_(std::move(options)) {}

  bool read(EventBatch& batch) override {
    if (!source_->read(batch)) return false;
    std::size_t late = 0;
    for (; late < batch.size() && batch.times[late] < clock_; ++late)
      reject(batch.times[late], batch.lines[late]);
    drop_first(late, batch);
    return true;
  }
  void mark(model::LiveTerms& live) override { source_->mark(live); }

 private:
  void reject(model::Time time, std::uint64_t line) {
    const std::string reason = fmt::format("the event at {} is late: the checkpoint is at {}",
                                           model::format_time(time), model::format_time(clock_));
    options_.on_reject({stream_, line, reason});
    if (std::exchange(has_told_, true)) return;
    const std::string place = fmt::format("line {} of the stream '{}'", line, stream_);
    if (!options_.skip_rejects) {
      throw model::DataError(place + ": " + reason,
                             "to start afresh, name another folder; --on-error skip passes over such events");
    }
    if (options_.notify) options_.notify(place + ": warning: " + reason);
  }

  model::Time clock_;
  std::unique_ptr<EventSource> source_;
  std::string stream_;
  connectors::SourceOptions options_;
  bool has_told_ = false;
};

}  // namespace

class Bookmark::Source final : public EventSource {
 public:
  Source(Bookmark& bookmark, std::unique_ptr<EventSource> source)
      : bookmark_(bookmark), source_(std::move(source)) {}

  bool read(EventBatch& batch) override {
    const bool more = source_->read(batch);
    more ? bookmark_.pass(batch) : bookmark_.meet_end();
    return more;
  }
  void mark(model::LiveTerms& live) override { source_->mark(live); }

 private:
  Bookmark& bookmark_;
  std::unique_ptr<EventSource> source_;
};

Bookmark::Bookmark(std::string stream, std::string_view saved, OnReject on_reject)
    : stream_(std::move(stream)), on_reject_(std::move(on_reject)) {
  if (saved.empty()) return;
  model::StateReader in(saved);
  saved_ = {in.number(), in.number(), {in.integer(), in.number()}, {in.integer(), in.number()}};
}

std::string Bookmark::save() const {
  const Place& place = now_.events < saved_.events ? saved_ : now_;
  model::StateWriter out;
  out.number(place.events);
  out.number(std::max(now_.rejects, saved_.rejects));
  for (const Event& event : {place.first, place.last}) {
    out.integer(event.time);
    out.number(event.line);
  }
  return out.take();
}

void Bookmark::take_reject(const model::Reject& reject) {
  if (++now_.rejects > saved_.rejects) return on_reject_(reject);
  if (now_.events == 0 && saved_.events > 0) doubtful_.push_back(reject);
}

std::unique_ptr<EventSource> Bookmark::follow(std::unique_ptr<EventSource> source) {
  return std::make_unique<Source>(*this, std::move(source));
}

void Bookmark::pass(EventBatch& batch) {
  if (batch.size() == 0) return;
  const auto event_at = [&](std::size_t row) { return Event{batch.times[row], batch.lines[row]}; };
  if (now_.events == 0) meet_first(event_at(0));
  const std::size_t known =
      std::min<std::uint64_t>(batch.size(), saved_.events - std::min(saved_.events, now_.events));
  if (known > 0 && now_.events + known == saved_.events && event_at(known - 1) != saved_.last) {
    fail(fmt::format("event {} was the one at {} in line {}, and is no more",
                     model::with_thousands(saved_.events), model::format_time(saved_.last.time),
                     saved_.last.line));
  }
  now_.events += batch.size();
  now_.last = event_at(batch.size() - 1);
  drop_first(known, batch);
}

void Bookmark::meet_first(Event first) {
  now_.first = first;
  if (saved_.events > 0 && first != saved_.first) {
    saved_ = {};
    std::ranges::for_each(doubtful_, on_reject_);
  }
  doubtful_ = {};
}

void Bookmark::meet_end() {
  std::ranges::for_each(std::exchange(doubtful_, {}), on_reject_);
  if (now_.events > 0 && now_.events < saved_.events) {
    fail(fmt::format("it has {}, and {} had been read", model::counted(now_.events, "event"),
                     model::with_thousands(saved_.events)));
  }
}

void Bookmark::fail(const std::string& cause) const {
  throw model::DataError(
      fmt::format("the input of '{}' has changed since the checkpoint: {}", stream_, cause),
      "an input may only grow at its end; to start afresh, name another folder");
}

std::unique_ptr<EventSource> not_before(model::Time clock, std::unique_ptr<EventSource> source,
                                        std::string stream, connectors::SourceOptions options) {
  return std::make_unique<NotBefore>(clock, std::move(source), std::move(stream), std::move(options));
}

}  // namespace semcep::engine
