#pragma once

#include <memory>

#include "kb/knowledge.h"
#include "patterns/event_graphs.h"

namespace semcep::enrichment {

// The knowledge with one event's graph, and with the triples of patterns::kRole for those who spell them out.
class EventDataset final : public sparql::Dataset, sparql::Graph {
 public:
  // `nodes` are the terms of the shape's nodes.
  EventDataset(const patterns::Shape& shape, std::span<const model::Value> nodes, kb::Knowledge& knowledge,
               model::TermTable& terms);
  EventDataset(const EventDataset&) = delete;
  EventDataset& operator=(const EventDataset&) = delete;

  [[nodiscard]] const Graph& default_graph() const override { return *this; }
  [[nodiscard]] std::vector<model::Value> graph_names() const override { return entailed_->graph_names(); }
  [[nodiscard]] const Graph* named_graph(model::Value name) const override {
    return entailed_->named_graph(name);
  }
  [[nodiscard]] const Dataset* service(model::Value name) const override { return entailed_->service(name); }

 private:
  [[nodiscard]] model::Table join(std::span<const sparql::TriplePattern> triples,
                                  const model::Table& input) const override;
  [[nodiscard]] double estimate(const sparql::TriplePattern& triple, bool subject_known,
                                bool object_known) const override;
  // The nodes in the role that it spells out; null if it spells out none.
  [[nodiscard]] const model::Table* players(const sparql::TriplePattern& triple) const;

  model::Value role_;
  model::Value event_node_role_;
  model::Value subject_role_;
  model::Table event_node_{1};
  model::Table subjects_{1};
  model::Table triples_{3};
  std::unique_ptr<sparql::Dataset> entailed_;
};

}  // namespace semcep::enrichment
