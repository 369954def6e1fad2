// The evaluator's slow twin: section 18 of SPARQL 1.1 read literally, bottom-up and by nested loops.
#pragma once

#include <map>
#include <vector>

#include "tests/support/memory_graph.h"

namespace semcep::tests {

using Mapping = std::map<sparql::Slot, model::Value>;
using Mappings = std::vector<Mapping>;

model::Value value_in(const Mapping& mapping, sparql::Slot slot);

struct Naive {
  model::TermTable& terms;
  const MemoryDataset& dataset;
  const MemoryGraph* graph = &dataset.default_graph();
  // Slots that stand for constants. One that is unbound is a term that occurs nowhere.
  Mapping substituted;

  [[nodiscard]] Mappings solve(const sparql::Pattern& pattern) const;
  [[nodiscard]] Mappings solve(const sparql::Select& select) const;
  // Aggregates range over `group`.
  [[nodiscard]] model::Value value(const sparql::Expression& expression, const Mapping& mapping,
                                   const Mappings& group = {}) const;
};

}  // namespace semcep::tests
