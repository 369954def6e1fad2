#include "enrichment/statistics.h"

#include <algorithm>

namespace semcep::enrichment {
namespace {

using sparql::TriplePattern;

// Counts tell nothing about these, and samples of the stream's keys correct them.
constexpr double kFilterSelectivity = 1.0 / 3;
constexpr double kPathSelectivity = 1.0 / 3;
constexpr double kPathValues = 3;

bool is_known(const sparql::Node& node, const sparql::Slots& reached) {
  return sparql::contains(reached, node.slot);
}

// The triple with a variable in place of a constant end.
TriplePattern opened(TriplePattern triple, sparql::Slot spare) {
  for (sparql::Node* end : {&triple.subject, &triple.object}) {
    if (!end->is_variable()) *end = {.slot = spare};
  }
  return triple;
}

// How many different terms have the triple's property at the end that is known.
double having(const TriplePattern& triple, const sparql::Slots& reached, sparql::Slot spare,
              const sparql::Graph& graph) {
  if (triple.path) return 0;
  const TriplePattern open = opened(triple, spare);
  const double each = graph.estimate(open, is_known(open.subject, reached), is_known(open.object, reached));
  return each > 0 ? graph.estimate(open, false, false) / each : 0;
}

planner::SubgraphStatistics estimate(const planner::Subgraph& subgraph, sparql::Slots reached,
                                     double known_keys, const sparql::Graph& graph) {
  double rows = 1;
  double values = 1;
  // The share of keys that have the first two properties at all. Further out, counts are not about keys.
  double coverage = 1;
  for (const TriplePattern& triple : subgraph.triples) {
    const bool subject = is_known(triple.subject, reached);
    const bool object = is_known(triple.object, reached);
    const bool has_constant = !triple.subject.is_variable() || !triple.object.is_variable();
    if (&triple - subgraph.triples.data() < 2 && !triple.path && known_keys > 0) {
      coverage = std::min(coverage, having(triple, reached, subgraph.width, graph) / known_keys);
    }
    values =
        rows * (triple.path ? kPathValues : graph.estimate(opened(triple, subgraph.width), subject, object));
    rows *= triple.path ? (has_constant ? kPathSelectivity : kPathValues)
                        : graph.estimate(triple, subject, object);
    reached = sparql::united(reached, sparql::mentioned(triple));
  }
  const double selectivity =
      coverage * std::min(1.0, rows) * (subgraph.filters.empty() ? 1 : kFilterSelectivity);
  return {selectivity, values, selectivity * known_keys};
}

}  // namespace

planner::Prices prices_of(const kb::Knowledge& knowledge) {
  return knowledge.is_remote() ? planner::kEndpointPrices : planner::kStorePrices;
}

planner::Statistics statistics_of(const planner::Group& group, const kb::Knowledge& knowledge) {
  const sparql::Graph& graph = knowledge.dataset().default_graph();
  sparql::Slots key;
  while (key.size() < group.key.size()) key.push_back(static_cast<sparql::Slot>(key.size()));

  planner::Statistics statistics{.prices = prices_of(knowledge)};
  for (const planner::Subgraph& subgraph : group.subgraphs) {
    statistics.known_keys =
        std::max(statistics.known_keys, having(subgraph.triples.front(), key, subgraph.width, graph));
  }
  for (const planner::Subgraph& subgraph : group.subgraphs) {
    statistics.subgraphs.push_back(estimate(subgraph, key, statistics.known_keys, graph));
  }
  return statistics;
}

}  // namespace semcep::enrichment
