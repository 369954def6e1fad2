#include "kb/endpoint/remote_dataset.h"

#include "kb/endpoint/fetch.h"
#include "sparql/evaluation/rows.h"

namespace semcep::kb::endpoint {

using model::Table;
using model::Value;

Table RemoteGraph::join(std::span<const sparql::TriplePattern> triples, const Table& input) const {
  if (triples.empty()) return input;
  Branch branch{.triples = {triples.begin(), triples.end()}};
  if (!name_.empty()) branch.graph.constant = client_.context().terms.iri(name_);
  const sparql::Slots slots = sparql::mentioned(sparql::Pattern{.triples = branch.triples});
  Table result(input.width());
  for (const sparql::Shape& shape : sparql::shapes_of(input, slots)) {
    branch.wanted = sparql::without(slots, shape.bound);
    std::vector<sparql::Slot> columns = shape.bound;
    columns.insert(columns.end(), branch.wanted.begin(), branch.wanted.end());
    const Table rows = sparql::picked(input, shape.rows);
    Fetch fetch(client_, {branch}, shape.bound, sparql::columns_of(rows, shape.bound));
    const Table found = sparql::spread(fetch.finish().front(), columns, input.width());
    sparql::for_each_compatible(rows, found, [&](std::size_t row, std::size_t solution) {
      sparql::add_merged(result, rows[row], found[solution]);
    });
  }
  return result;
}

std::vector<Value> RemoteDataset::graph_names() const {
  const Branch any{.triples = {{{1}, {2}, {3}}}, .wanted = {0}, .graph = {0}};
  const Table names = Fetch(client_, {any}, {}, model::kEmptySolution).finish().front();
  return {names.cells().begin(), names.cells().end()};
}

const sparql::Graph* RemoteDataset::named_graph(Value name) const {
  if (name.kind() != model::Kind::kIri) return nullptr;
  const std::string iri(client_.context().terms.text(name));
  if (iri.empty()) return nullptr;
  const std::lock_guard lock(mutex_);
  return &named_.try_emplace(iri, client_, estimates_, iri).first->second;
}

}  // namespace semcep::kb::endpoint
