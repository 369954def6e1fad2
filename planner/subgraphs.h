// Cuts a block into subgraphs: chains of its mandatory triples from the key to a leaf.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sparql/analysis.h"
#include "sparql/evaluate.h"

namespace semcep::planner {

// A necessary condition of a block. In all of this file, the first `key_width` slots are the key.
struct Subgraph {
  std::vector<sparql::TriplePattern> triples;  // from the key outwards
  std::vector<sparql::Expression> filters;
  std::size_t width = 0;
  // Its last `foreign_triples` are another step's, with which the key must be able to join.
  std::size_t foreign_triples = 0;
  std::optional<std::size_t> implies;  // the subgraph of its group that is the part before those triples
  bool can_list_keys = false;
  std::string text;

  [[nodiscard]] sparql::Pattern pattern() const;
};

// `filters` are those of the whole `body`. Slots are left as they are.
std::vector<Subgraph> cut_into_subgraphs(sparql::Pattern body, const std::vector<sparql::Expression>& filters,
                                         std::size_t key_width);

// The chain that leads from the key to `variable`, if there is one.
std::optional<Subgraph> chain_to(sparql::Slot variable, sparql::Pattern body, std::size_t key_width);

// True if the pattern with free variables for its key has exactly the solutions of all keys.
bool can_list_keys(sparql::Pattern body, const std::vector<sparql::Expression>& filters,
                   std::size_t key_width);

// Numbers the slots after the key in the order in which they are met, so that equal patterns are equal.
class Renumbering {
 public:
  explicit Renumbering(std::size_t key_width) : key_width_(key_width) {}

  sparql::Slot operator()(sparql::Slot slot);
  void apply(sparql::Pattern& pattern);
  void apply(sparql::Expression& expression);
  void apply(Subgraph& subgraph);
  [[nodiscard]] std::size_t width() const { return key_width_ + met_.size(); }

 private:
  std::size_t key_width_;
  std::vector<sparql::Slot> met_;
};

}  // namespace semcep::planner
