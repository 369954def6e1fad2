// Splits the blocks of a statement into what one event decides by itself, which enrichment answers ahead of
// detection, and what takes several events, which is left to detection.
#pragma once

#include <optional>
#include <vector>

#include "patterns/program.h"
#include "sparql/analysis.h"

namespace semcep::patterns {

// What an event must meet by itself. Slots are those of its statement.
struct Condition {
  struct Input {
    Slot slot = sparql::kNoSlot;
    std::optional<std::size_t> attribute;  // none: the event's time
  };
  Source source;
  std::vector<Input> inputs;
  sparql::Pattern body;
  std::vector<sparql::Expression> filters;
  sparql::Slots outputs;  // the columns of the solutions that detection needs
  sparql::Slots joined;   // the outputs that are compared with those of other events
};

// An operand of the `&&` of a top-level FILTER that no single event decides.
struct JoinFilter {
  std::size_t step = 0;
  sparql::Expression expression;
  // It waits as long as one of these sets has no step with an event, but a step that can still come.
  std::vector<std::vector<std::size_t>> awaited;
};

struct StepConditions {
  Condition own;
  // A body that reads other events in a way that is no join, so that it is answered for each run.
  std::optional<sparql::Pattern> correlated;
  sparql::Slots outputs;  // of `own`, or of `correlated` where there is one
  sparql::Slots certain;  // the outputs that every solution binds
  sparql::Slots fresh;    // the outputs that belong to one repetition alone
};

struct Conditions {
  sparql::Variables variables;  // the statement's, and hidden ones that stand for other events' attributes
  std::vector<StepConditions> steps;
  std::vector<JoinFilter> filters;
  sparql::Slots reported;  // the variables that HAVING, SELECT and SUPPRESS read
};

Condition condition_of(const LogicalEvent& event, const Program& program);
Conditions conditions_of(const ComplexEvent& event, const Program& program);

// True if the triple has a path that may be empty, and so holds even for a term that is in no triple.
bool may_be_empty(const sparql::TriplePattern& triple);

// The triples that every solution of `pattern` must satisfy in the default graph.
std::vector<sparql::TriplePattern*> mandatory_triples(sparql::Pattern& pattern);

}  // namespace semcep::patterns
