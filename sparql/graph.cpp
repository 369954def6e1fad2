#include "sparql/graph.h"

#include <algorithm>

#include "sparql/evaluation/rows.h"

namespace semcep::sparql {
namespace {

using model::Table;

// `keys` are distinct, and so is the result.
Table matches(const std::vector<const Graph*>& graphs, const TriplePattern& triple, const Table& keys) {
  Table found(keys.width());
  for (const Graph* graph : graphs) append(found, graph->join({&triple, 1}, keys));
  found.remove_duplicates();
  return found;
}

}  // namespace

Table UnionGraph::join(std::span<const TriplePattern> triples, const Table& input) const {
  if (parts_.size() == 1) return parts_.front()->join(triples, input);
  // An extra column numbers the rows, which tells a triple found twice from a row given twice.
  Table rows(input.width() + 1, input.size());
  for (std::size_t row = 0; row < input.size(); ++row)
    *std::ranges::copy(input[row], rows[row].begin()).out =
        model::Value::integer(static_cast<std::int64_t>(row));
  for (const TriplePattern& triple : triples) {
    if (!rows.empty()) rows = matches(parts_, triple, rows);
  }
  Table result(input.width());
  for (std::size_t row = 0; row < rows.size(); ++row) result.add_row(rows[row].first(input.width()));
  return result;
}

double UnionGraph::estimate(const TriplePattern& triple, bool subject_known, bool object_known) const {
  double sum = 0;
  for (const Graph* part : parts_) sum += part->estimate(triple, subject_known, object_known);
  return sum;
}

}  // namespace semcep::sparql
