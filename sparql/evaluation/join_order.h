// Greedy join order: next comes whatever is expected to give the fewest rows for each row so far.
#pragma once

#include <vector>

#include "sparql/analysis.h"
#include "sparql/graph.h"

namespace semcep::sparql {

// `known` are the slots that are bound beforehand.
std::vector<const TriplePattern*> join_order(const std::vector<TriplePattern>& triples, Slots known,
                                             const Graph& graph);
std::vector<const Pattern*> join_order(const std::vector<Pattern>& patterns, Slots known, const Graph& graph);

}  // namespace semcep::sparql
