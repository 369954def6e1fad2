// The evaluator works a table at a time, and passes what is known sideways: `solve` takes the solutions so
// far and joins a pattern to them, so that the graph is asked only about values that can matter.
// Where a pattern must not see a variable from outside (18.2.1), it is solved without it and hash-joined.
#pragma once

#include <span>
#include <vector>

#include "model/term_table.h"
#include "sparql/evaluation/rows.h"
#include "sparql/graph.h"

namespace semcep::sparql {

struct Context {
  model::TermTable& terms;
  const Dataset* dataset = nullptr;
  const Graph* graph = nullptr;  // the active one
  model::Value now;
  // A slot beyond the pattern's own, which numbers the key that a row belongs to. Whoever renumbers it
  // puts it back afterwards, so one is enough however deep patterns nest.
  Slot tag = kNoSlot;
  // The inputs of a Lookup. Nothing may bind one that a key leaves unbound.
  Slots parameters;
  // The slots that act as constants in every scope: the parameters, and what an EXISTS substitutes.
  Slots fixed;
};

inline model::Value tag_value(std::size_t number) {
  return model::Value::integer(static_cast<std::int64_t>(number));
}

// Join(input, pattern)
model::Table solve(const Context& context, const Pattern& pattern, model::Table input);

// The same, where only the `wanted` slots of the result are read, and equal rows are not counted.
model::Table solve_for(const Slots& wanted, const Context& context, const Pattern& pattern,
                       model::Table input);

// What a pattern is asked on behalf of a table: its distinct rows in some slots, tagged with their numbers.
struct Keys {
  Keys(const Context& context, const model::Table& table, const Slots& slots);

  model::Table distinct;
  model::Table tagged;  // the whole table, each row with the tag of its key
};

// Drops the rows that leave one of the parameters among `slots` unbound.
void require_parameters(const Context& context, const Slots& slots, model::Table& rows);

}  // namespace semcep::sparql
