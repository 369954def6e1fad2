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

// How many different keys have the subgraph's first property.
double keys_of(const planner::Subgraph& subgraph, const sparql::Slots& key, const sparql::Graph& graph) {
  if (subgraph.triples.front().path) return 0;
  const TriplePattern first = opened(subgraph.triples.front(), subgraph.width);
  const double each = graph.estimate(first, is_known(first.subject, key), is_known(first.object, key));
  return each > 0 ? graph.estimate(first, false, false) / each : 0;
}

planner::SubgraphStatistics estimate(const planner::Subgraph& subgraph, sparql::Slots reached,
                                     const sparql::Graph& graph) {
  double rows = 1;
  double values = 1;
  for (const TriplePattern& triple : subgraph.triples) {
    const bool subject = is_known(triple.subject, reached);
    const bool object = is_known(triple.object, reached);
    const bool has_constant = !triple.subject.is_variable() || !triple.object.is_variable();
    values =
        rows * (triple.path ? kPathValues : graph.estimate(opened(triple, subgraph.width), subject, object));
    rows *= triple.path ? (has_constant ? kPathSelectivity : kPathValues)
                        : graph.estimate(triple, subject, object);
    reached = sparql::united(reached, sparql::mentioned(triple));
  }
  return {.selectivity = std::min(1.0, rows) * (subgraph.filters.empty() ? 1 : kFilterSelectivity),
          .values = values};
}

}  // namespace

planner::Statistics statistics_of(const planner::Group& group, const kb::Knowledge& knowledge) {
  const sparql::Graph& graph = knowledge.dataset().default_graph();
  sparql::Slots key;
  while (key.size() < group.key.size()) key.push_back(static_cast<sparql::Slot>(key.size()));

  planner::Statistics statistics{.prices = knowledge.is_remote() ? planner::kEndpointPrices
                                                                 : planner::kStorePrices};
  for (const planner::Subgraph& subgraph : group.subgraphs) {
    const double keys = keys_of(subgraph, key, graph);
    planner::SubgraphStatistics& known = statistics.subgraphs.emplace_back(estimate(subgraph, key, graph));
    known.qualifying = keys * known.selectivity;
    statistics.known_keys = std::max(statistics.known_keys, keys);
  }
  return statistics;
}

}  // namespace semcep::enrichment
