#pragma once

#include <map>
#include <mutex>
#include <string>

#include "kb/endpoint/client.h"
#include "kb/endpoint/estimates.h"
#include "sparql/graph.h"

namespace semcep::kb::endpoint {

// One graph of an endpoint. A join is one query for each chunk of the distinct values that it is given.
class RemoteGraph final : public sparql::Graph {
 public:
  // `name` is empty for the default graph.
  RemoteGraph(Client& client, Estimates& estimates, std::string name)
      : client_(client), estimates_(estimates), name_(std::move(name)) {}

  [[nodiscard]] model::Table join(std::span<const sparql::TriplePattern> triples,
                                  const model::Table& input) const override;
  [[nodiscard]] double estimate(const sparql::TriplePattern& triple, bool subject_known,
                                bool object_known) const override {
    return estimates_.of(triple, subject_known, object_known);
  }

 private:
  Client& client_;
  Estimates& estimates_;
  std::string name_;
};

class RemoteDataset final : public sparql::Dataset {
 public:
  RemoteDataset(Client& client, Estimates& estimates)
      : client_(client), estimates_(estimates), default_graph_(client, estimates, {}) {}

  [[nodiscard]] const sparql::Graph& default_graph() const override { return default_graph_; }
  [[nodiscard]] std::vector<model::Value> graph_names() const override;
  [[nodiscard]] const sparql::Graph* named_graph(model::Value name) const override;

 private:
  Client& client_;
  Estimates& estimates_;
  RemoteGraph default_graph_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, RemoteGraph> named_;
};

}  // namespace semcep::kb::endpoint
