#pragma once

#include <functional>
#include <span>

#include "connectors/source.h"
#include "engine/job.h"
#include "engine/reasoner_outline.h"

namespace semcep::engine::why {

struct Event {
  std::size_t stream = 0;
  std::vector<model::Value> attributes;

  // Its attributes as a step over the stream `source` has them; none if that source lacks it.
  [[nodiscard]] std::optional<std::vector<model::Value>> seen_from(std::size_t source,
                                                                   const patterns::Program& program) const;
};

struct Match {
  struct Member {
    std::size_t step = 0;
    std::span<const model::Value> attributes;
  };
  model::Time start = 0;
  model::Time time = 0;
  std::vector<Member> events;
  std::span<const model::Value> shown;
};

// Runs variants of a job's statements over its inputs, through the same engine as `run`.
class Runner {
 public:
  using Observer = std::function<void(std::size_t variant, const Match&)>;
  using Feed = std::function<std::unique_ptr<connectors::EventSource>(Job&, std::size_t stream)>;
  // What looks on during a pass. Any may be empty.
  struct Watch {
    std::function<void(Replay&)> begin;
    std::function<void(std::size_t schema, const model::ResultRow&)> take;
    std::function<void()> after_round;
    std::function<void(Replay&)> end;
  };

  // Runs the program as it is written. Throws model::Error, as `run` would.
  explicit Runner(const RunOptions& given);
  // Each pass gets the events of a stream from `feed`, in place of the inputs. It runs nothing yet.
  Runner(RunOptions given, Feed feed);

  // One pass for all of `variants`. False if it was given up for too many matches or too much memory, which
  // statements of a single event never are. A match has the values of `shown`, and then, if it
  // `keeps_columns`, the cells of its variant's own columns.
  bool run(std::vector<patterns::ComplexEvent> variants, bool close_windows, const Observer& observe,
           const std::vector<sparql::Expression>& shown = {}, bool keeps_columns = false);
  // One pass that emits the producers of a reasoner, and then those of its twin, which is the last reasoner.
  void run_reasoner(std::size_t reasoner, bool with_twin, const Watch& watch);
  // An observer calls this to keep the values of its match for good.
  void keep_values() { must_pin_ = true; }

  RunOptions options;
  Job job;
  std::vector<std::vector<std::string>> inputs;  // by stream
  kb::Knowledge knowledge;
  std::vector<std::size_t> statements;     // those that are emitted, and those that they read
  RunStats stats;                          // of the written program, with all of `statements` emitted
  std::vector<ReasonerOutline> reasoners;  // of that run

 private:
  void replay(const RunOptions& pass, const Watch& watch);

  Feed feed_;
  bool must_pin_ = false;
};

}  // namespace semcep::engine::why
