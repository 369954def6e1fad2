// Statements that ask less than the written one. What falls at a condition is the difference between the
// matches of two of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/why/printer.h"
#include "model/term_table.h"
#include "patterns/automaton.h"
#include "patterns/conditions.h"

namespace semcep::engine::why {

// A condition, and the statement that has it and all those before it.
struct Variant {
  // A window, as it is measured on a match of the variant before: from the first event of `steps` to their
  // last, or for a link from the last event of `after` to their first.
  struct Limit {
    model::Duration length = 0;
    patterns::StepRange steps;
    std::optional<patterns::StepRange> after;
  };

  std::string kind;
  std::string text;
  model::Span span;
  patterns::ComplexEvent event;
  std::optional<sparql::TriplePattern> triple;
  sparql::Slots reads;                    // of a filter or a join
  std::vector<sparql::Expression> shown;  // whose values its matches carry, as for the next condition's note
  std::optional<Limit> limit;
  std::optional<std::size_t> negated;  // the step of a NOT
};

// Until a window has its turn in a funnel, it is this many times as long.
inline constexpr int kStretch = 4;

// The statement that matches each event of a stream.
patterns::ComplexEvent every_event_of(std::size_t stream);

// Makes the step refuse the events before `first` and after `last`.
void confine(patterns::ComplexEvent& event, std::size_t step, model::Time first, model::Time last);

class Variants {
 public:
  // It borrows all that is passed by reference.
  Variants(const patterns::Program& program, const patterns::ComplexEvent& event,
           const model::TermTable& terms);

  // Of one step each: the stream, the conditions of the logical events and of the block, the partition.
  [[nodiscard]] std::vector<Variant> of_events(std::size_t step) const;
  // The pattern up to a positive step: its shape, its joins, its windows. Empty where one event is all of it.
  [[nodiscard]] std::vector<Variant> of_runs(std::size_t step, int stretch = kStretch) const;
  // The whole pattern, each NOT, and the clauses.
  [[nodiscard]] std::vector<Variant> of_matches() const;

 private:
  const patterns::Program& program_;
  const patterns::ComplexEvent& event_;
  const model::TermTable& terms_;
  patterns::Conditions conditions_;
};

}  // namespace semcep::engine::why
