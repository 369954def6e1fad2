#include "kb/merged_dataset.h"

#include <unordered_set>

namespace semcep::kb {

MergedDataset::MergedDataset(Parts parts, const model::TermTable& terms)
    : parts_(std::move(parts)), terms_(terms) {
  Graphs graphs;
  for (const auto& part : parts_) graphs.push_back(&part->default_graph());
  default_graph_ = united(graphs);
}

void MergedDataset::add_service(const std::string& name, Parts parts) {
  services_[name] = std::make_unique<MergedDataset>(std::move(parts), terms_);
}

const sparql::Graph* MergedDataset::united(const Graphs& graphs) const {
  if (graphs.size() == 1) return graphs.front();
  const std::lock_guard lock(mutex_);
  return &unions_.try_emplace(graphs, graphs).first->second;
}

std::vector<model::Value> MergedDataset::graph_names() const {
  std::vector<model::Value> names;
  std::unordered_set<model::Value, model::ValueHash> seen;
  for (const auto& part : parts_) {
    for (const model::Value name : part->graph_names()) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

const sparql::Graph* MergedDataset::named_graph(model::Value name) const {
  Graphs graphs;
  for (const auto& part : parts_) {
    if (const sparql::Graph* graph = part->named_graph(name)) graphs.push_back(graph);
  }
  return graphs.empty() ? nullptr : united(graphs);
}

const sparql::Dataset* MergedDataset::service(model::Value name) const {
  if (!name.is_interned()) return nullptr;
  const auto found = services_.find(terms_.text(name));
  return found == services_.end() ? nullptr : found->second.get();
}

}  // namespace semcep::kb
