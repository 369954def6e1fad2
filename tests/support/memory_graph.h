// Triples in memory, for tests of whatever asks a sparql::Graph.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <unordered_map>
#include <vector>

#include "model/term_table.h"
#include "sparql/graph.h"

namespace semcep::tests {

class MemoryGraph final : public sparql::Graph {
 public:
  using Triple = std::array<model::Value, 3>;

  void add(const Triple& triple) {
    if (std::ranges::count(candidates(triple), triple) > 0) return;
    triples_.push_back(triple);
    for (std::size_t place = 0; place < 3; ++place) by_term_[place][triple[place]].push_back(triple);
  }

  [[nodiscard]] const std::vector<Triple>& triples() const { return triples_; }
  // How often `join` was called, and how many rows it gave.
  [[nodiscard]] std::size_t requests() const { return requests_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }

  [[nodiscard]] model::Table join(std::span<const sparql::TriplePattern> triples,
                                  const model::Table& input) const override {
    model::Table rows = input;
    for (const sparql::TriplePattern& triple : triples) rows = extended(rows, triple);
    ++requests_;
    rows_ += rows.size();
    return rows;
  }

  [[nodiscard]] double estimate(const sparql::TriplePattern& triple, bool subject_known,
                                bool object_known) const override {
    auto count = static_cast<double>(
        candidates({triple.subject.constant, triple.predicate.constant, triple.object.constant}).size());
    if (subject_known && triple.subject.is_variable()) count /= static_cast<double>(by_term_[0].size() + 1);
    if (object_known && triple.object.is_variable()) count /= static_cast<double>(by_term_[2].size() + 1);
    return count;
  }

 private:
  // The shortest list that has all triples with the bound terms of `wanted`.
  [[nodiscard]] std::span<const Triple> candidates(const Triple& wanted) const {
    std::span<const Triple> shortest = triples_;
    for (std::size_t place = 0; place < 3; ++place) {
      if (!wanted[place].is_bound()) continue;
      const auto found = by_term_[place].find(wanted[place]);
      if (found == by_term_[place].end()) return {};
      if (found->second.size() < shortest.size()) shortest = found->second;
    }
    return shortest;
  }

  [[nodiscard]] model::Table extended(const model::Table& rows, const sparql::TriplePattern& pattern) const {
    const std::array nodes{pattern.subject, pattern.predicate, pattern.object};
    model::Table result(rows.width());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Triple wanted;
      for (std::size_t place = 0; place < 3; ++place)
        wanted[place] = nodes[place].is_variable() ? rows[row][nodes[place].slot] : nodes[place].constant;
      for (const Triple& triple : candidates(wanted)) {
        const std::span<model::Value> solution = result.add_row(rows[row]);
        const auto fits = [&](const sparql::Node& node, model::Value term) {
          if (!node.is_variable()) return node.constant == term;
          if (!solution[node.slot].is_bound()) solution[node.slot] = term;
          return solution[node.slot] == term;
        };
        if (!std::ranges::equal(nodes, triple, fits)) result.truncate(result.size() - 1);
      }
    }
    return result;
  }

  std::vector<Triple> triples_;
  std::array<std::unordered_map<model::Value, std::vector<Triple>, model::ValueHash>, 3> by_term_;
  mutable std::atomic<std::size_t> requests_ = 0;
  mutable std::atomic<std::size_t> rows_ = 0;
};

class MemoryDataset final : public sparql::Dataset {
 public:
  // Each makes what it names, if that is new.
  MemoryGraph& graph() { return default_graph_; }
  MemoryGraph& graph(model::Value name) { return named_[name]; }
  MemoryDataset& add_service(model::Value name) {
    auto& service = services_[name];
    if (service == nullptr) service = std::make_unique<MemoryDataset>();
    return *service;
  }

  [[nodiscard]] const MemoryGraph& default_graph() const override { return default_graph_; }
  [[nodiscard]] std::vector<model::Value> graph_names() const override {
    std::vector<model::Value> names;
    names.reserve(named_.size());
    for (const auto& [name, graph] : named_) names.push_back(name);
    return names;
  }
  [[nodiscard]] const MemoryGraph* named_graph(model::Value name) const override {
    return named_.contains(name) ? &named_.at(name) : nullptr;
  }
  [[nodiscard]] const MemoryDataset* service(model::Value name) const override {
    return services_.contains(name) ? services_.at(name).get() : nullptr;
  }

 private:
  MemoryGraph default_graph_;
  std::unordered_map<model::Value, MemoryGraph, model::ValueHash> named_;
  std::unordered_map<model::Value, std::unique_ptr<MemoryDataset>, model::ValueHash> services_;
};

}  // namespace semcep::tests
