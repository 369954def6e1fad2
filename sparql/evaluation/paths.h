// Property paths (18.4) as relations between terms. The graph is asked once for each link and frontier.
#pragma once

#include <optional>
#include <span>

#include "sparql/evaluation/rows.h"
#include "sparql/graph.h"

namespace semcep::sparql {

// Distinct terms; or, if empty, any node of the graph.
using PathEnds = std::optional<std::span<const model::Value>>;

// The bag of (subject, object) that `path` connects. A path of no steps connects any given term to itself.
// Where both ends are given, it may include pairs with other objects.
model::Table path_pairs(const Path& path, PathEnds subjects, PathEnds objects, const Graph& graph);

bool may_be_empty(const Path& path);

// Those of `terms` that are the subject or object of a triple.
RowSet graph_nodes(PathEnds terms, const Graph& graph);

}  // namespace semcep::sparql
