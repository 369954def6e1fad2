// What the engine sees of a windowed query or of rules. It has no I/O of its own beyond the knowledge, and no
// wall clock.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/batch.h"
#include "model/budget.h"
#include "model/result.h"
#include "model/state.h"
#include "patterns/program.h"

namespace semcep::kb {
class Knowledge;
}  // namespace semcep::kb

namespace semcep::reasoning {

// A reasoner borrows all of these.
struct Surroundings {
  const patterns::Program& program;
  kb::Knowledge& knowledge;
  model::TermTable& terms;
  model::Budget& budget;
  std::function<void()> heed_stop;  // for long work to call now and then; it may throw
};

// An event of one source. If several sources have it, their arrivals follow one another.
struct Arrival {
  std::uint64_t cause = 0;  // passed on with the rows that it brings about
  std::uint32_t source = 0;
  std::uint32_t stream = 0;
  std::uint32_t row = 0;
};

// Events that come after all earlier ones.
struct Input {
  std::span<const Arrival> arrivals;            // in their order
  std::span<const model::EventBatch> batches;   // by stream
  std::span<const std::int64_t> events_before;  // by stream
  model::Time clock = model::kDawn;             // model::kForever closes the windows
  bool is_last = false;
};

// `output` numbers the reasoner's producers. `cause` is an arrival's, model::kBeforeEvents or kAfterEvents.
using Output = std::function<void(std::size_t output, const model::ResultRow&, std::uint64_t cause)>;

// A part of the way in which a reasoner is evaluated, for `explain` and `why`.
struct OutlineStep {
  std::string action;               // such as `join` or `look up`
  std::string detail;               // what it works on, as a program would write it
  std::vector<std::size_t> inputs;  // earlier steps
  std::string fallback;             // why it is evaluated anew each time; empty if it is incremental
  std::uint64_t rows = 0;           // that it has given since `count_rows`
};

// Use it on one thread. After it has thrown, it is fit only to be destroyed.
class Reasoner {
 public:
  virtual ~Reasoner() = default;

  virtual void run(const Input& input) = 0;
  // The time by which its windows will have emptied, if no event comes.
  [[nodiscard]] virtual model::Time last_deadline() const = 0;

  // A change of the knowledge may make it another.
  [[nodiscard]] virtual std::vector<OutlineStep> outline() const = 0;
  virtual void count_rows() = 0;

  [[nodiscard]] virtual std::size_t memory() const = 0;
  virtual void mark(model::LiveTerms& live) = 0;
  // What is saved does not depend on how it is evaluated.
  virtual void save(model::StateWriter& out) const = 0;
  virtual void restore(model::StateReader& in) = 0;
};

// Throws model::Error if the statement names knowledge that is not there.
std::unique_ptr<Reasoner> make_reasoner(const Surroundings& surroundings, std::size_t number, Output output);

}  // namespace semcep::reasoning
