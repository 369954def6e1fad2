#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "model/term_table.h"
#include "sparql/graph.h"

namespace semcep::kb {

// Several datasets as one, graph by graph, with further ones for SERVICE to reach by name.
class MergedDataset final : public sparql::Dataset {
 public:
  using Parts = std::vector<std::shared_ptr<const sparql::Dataset>>;

  MergedDataset(Parts parts, const model::TermTable& terms);
  void add_service(const std::string& name, Parts parts);

  [[nodiscard]] const sparql::Graph& default_graph() const override { return *default_graph_; }
  [[nodiscard]] std::vector<model::Value> graph_names() const override;
  [[nodiscard]] const sparql::Graph* named_graph(model::Value name) const override;
  [[nodiscard]] const sparql::Dataset* service(model::Value name) const override;

 private:
  using Graphs = std::vector<const sparql::Graph*>;
  const sparql::Graph* united(const Graphs& graphs) const;

  Parts parts_;
  const model::TermTable& terms_;
  std::map<std::string, std::unique_ptr<MergedDataset>, std::less<>> services_;
  mutable std::mutex mutex_;
  mutable std::map<Graphs, sparql::UnionGraph> unions_;
  const sparql::Graph* default_graph_;
};

}  // namespace semcep::kb
