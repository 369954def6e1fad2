#pragma once

#include <optional>

#include "patterns/query.h"
#include "reasoning/reasoner.h"
#include "sparql/graph.h"

namespace semcep::reasoning {

// The knowledge as a query's FROM clauses choose it. An IRI names the source of that name, or else a graph of
// the unnamed ones. It is valid until the knowledge changes.
class StaticGraphs final : public sparql::Dataset {
 public:
  StaticGraphs(const patterns::Query& query, const kb::Knowledge& knowledge);

  [[nodiscard]] const sparql::Graph& default_graph() const override;
  [[nodiscard]] std::vector<model::Value> graph_names() const override;
  [[nodiscard]] const sparql::Graph* named_graph(model::Value name) const override;
  [[nodiscard]] const Dataset* service(model::Value name) const override { return whole_.service(name); }

  // Throws model::UsageError for a graph that the query names and that is not there.
  void require_all(const Surroundings& surroundings) const;

 private:
  const patterns::Query& query_;
  const Dataset& whole_;
  std::vector<const sparql::Graph*> chosen_;
  std::optional<sparql::UnionGraph> merged_;
};

}  // namespace semcep::reasoning
