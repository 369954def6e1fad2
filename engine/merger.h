// Puts the events of all declared streams in order, a round at a time.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "connectors/source.h"
#include "engine/checkpoint/checkpoint.h"
#include "patterns/program.h"

namespace semcep::engine {

// Events that come after all those of earlier rounds.
struct Round {
  std::vector<model::EventBatch> batches;   // by stream
  std::vector<std::int64_t> events_before;  // by stream
  model::Time clock = model::kDawn;
  bool is_last = false;  // no event will follow, not even at the time of the clock
};

class Merger {
 public:
  Merger(const patterns::Program& program, std::size_t batch_size)
      : program_(program), batch_size_(batch_size) {}

  // Each is called in the order of the streams.
  void add_source(std::size_t stream, std::unique_ptr<connectors::EventSource> source);
  void add_ticker(std::size_t stream) { tickers_.push_back({stream, *program_.streams[stream].every}); }

  // Reads until the clock can move, and returns the time of the next event or heartbeat; none at the end.
  // It returns model::kDawn if a source has paused with nothing to give.
  std::optional<model::Time> next_time();
  // Fills the declared streams' batches with what is known to be next, up to the time `until`.
  void take(Round& round, model::Time until = model::kForever);

  // Lets the clock go on to `time` after the inputs have ended.
  void extend_to(model::Time time) { end_ = time; }

  [[nodiscard]] model::Time clock() const { return clock_; }
  void mark(model::LiveTerms& live);

  // The clock, and the events that have been read but are in no round yet.
  void save(Checkpoint& checkpoint, const model::TermTable& terms) const;
  [[nodiscard]] static model::Time clock_in(const Checkpoint& checkpoint);
  static void set_clock_in(Checkpoint& checkpoint, model::Time clock);
  // A stream may have been read further than that.
  [[nodiscard]] static model::Time clock_in(const Checkpoint& checkpoint, const std::string& stream);
  // Call it once the sources and tickers have been added.
  void restore(const Checkpoint& checkpoint, model::TermTable& terms);

 private:
  struct Feed {
    std::size_t stream = 0;
    std::unique_ptr<connectors::EventSource> source;
    model::EventBatch held;
    std::size_t taken = 0;
    model::Time clock = model::kDawn;
    bool has_ended = false;

    [[nodiscard]] bool has_events() const { return taken < held.size(); }
  };
  // `STREAM minutes EVERY 1m`
  struct Ticker {
    std::size_t stream = 0;
    model::Duration period = 0;
    std::optional<model::Time> next;  // none until there has been an event
  };
  // Events up to this time and, at this time, up to this stream are all known.
  using Horizon = std::pair<model::Time, std::size_t>;

  [[nodiscard]] Feed* slowest_feed();
  [[nodiscard]] Horizon horizon();
  [[nodiscard]] std::optional<model::Time> first_event_within(Horizon horizon) const;
  [[nodiscard]] std::string part_for(std::string_view what, std::size_t stream) const;
  static bool read(Feed& feed);
  static void take_from(Feed& feed, Horizon horizon, model::EventBatch& batch);
  void take_from(Ticker& ticker, Horizon horizon, model::EventBatch& batch) const;

  const patterns::Program& program_;
  std::size_t batch_size_;
  std::vector<Feed> feeds_;
  std::vector<Ticker> tickers_;
  model::Time clock_ = model::kDawn;
  model::Time end_ = model::kDawn;
};

}  // namespace semcep::engine
