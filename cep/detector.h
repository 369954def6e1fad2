#pragma once

#include <functional>
#include <memory>
#include <span>

#include "model/batch.h"
#include "model/budget.h"
#include "model/event_view.h"
#include "model/result.h"
#include "patterns/conditions.h"
#include "sparql/evaluate.h"

namespace semcep::cep {

struct Snapshot;
struct Wiring;

// Says that an event meets a step's own condition.
struct Offer {
  std::size_t step = 0;
  const model::SharedTable* solutions = nullptr;  // null where the condition has no outputs
  // Where the step ranges over several streams: the event's column for each attribute that they share.
  const std::vector<std::size_t>* columns = nullptr;
};

// The events of one stream in one round.
struct Arrivals {
  const model::EventBatch* batch = nullptr;
  std::size_t stream = 0;
  std::int64_t first_number = 0;
  std::vector<std::size_t> key;   // the PARTITION BY attributes
  std::vector<std::size_t> read;  // the attributes that detection may read
};

// When a match is reported. Of the matches of one deadline, those with an earlier first event come first.
struct Moment {
  bool is_deadline = false;
  // The match's last event or, at a deadline, its first.
  std::size_t stream = 0;
  std::int64_t number = 0;

  friend bool operator==(const Moment&, const Moment&) = default;
};

// Takes the rows of a statement in their order. A row is valid for the call alone.
using Output = std::function<void(const model::ResultRow&, const Moment&)>;

// Answers a look-up for one key, and never with null. It is for the rare conditions that read the knowledge
// with values of several events, and so cannot be answered ahead. The event is that of the block's step. The
// look-up lives as long as the detector.
using Resolver = std::function<model::SharedTable(const sparql::Lookup&, std::span<const model::Value>,
                                                  const model::EventView&)>;

struct Pending {
  std::size_t matches = 0;
  model::Time last_deadline = model::kDawn;
};

// Finds the matches of one complex event. It is a pure machine for one thread: no I/O, and no clock but its
// events'. Any call may throw OverBudget, after which it is fit only to be destroyed.
class Detector {
 public:
  // It borrows all that is passed by reference.
  Detector(const patterns::ComplexEvent& event, const patterns::Conditions& conditions,
           model::TermTable& terms, model::Budget& budget, Resolver resolver, Output output);
  Detector(Detector&& other) noexcept;
  ~Detector();

  // True if it must be pushed every event of its sources, even those that meet no step's condition.
  [[nodiscard]] bool counts_events() const;
  // False if it never calls its Resolver.
  [[nodiscard]] bool asks_knowledge() const;

  // Takes the next event, after passing the deadlines before it.
  // `offers` are in the order of their steps.
  void push(const Arrivals& arrivals, std::size_t row, std::span<const Offer> offers);
  // Passes the deadlines before `clock`; with model::kForever, all.
  void advance(model::Time clock);

  // The matches that wait for their deadline, and that nothing has ruled out so far.
  [[nodiscard]] Pending pending();
  [[nodiscard]] std::size_t memory() const;
  void mark(model::LiveTerms& live);

  // Adds its state to `snapshot`.
  void save(const Wiring& wiring, Snapshot& snapshot);
  // Takes its own partitions of a snapshot that has been renumbered. Call it before all else.
  void restore(const Wiring& wiring, const Snapshot& snapshot, model::Time clock);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::cep
