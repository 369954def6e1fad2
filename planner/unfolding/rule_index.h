// The rules of the ontology and of the block's paths, by the class or property that they derive or read.
#pragma once

#include <unordered_map>
#include <vector>

#include "planner/unfolding/context.h"
#include "sparql/rule.h"

namespace semcep::planner::unfolding {

class RuleIndex {
 public:
  struct Use {
    const sparql::Rule* rule = nullptr;
    const TriplePattern* triple = nullptr;  // its head, or one of its body
  };

  explicit RuleIndex(model::Value type) : type_(type) {}

  // Borrows the rule.
  void add(const sparql::Rule& rule);

  // Those that may match the triple, in the order in which they were added.
  [[nodiscard]] std::vector<Use> heads_like(const TriplePattern& triple) const {
    return find(heads_, triple);
  }
  [[nodiscard]] std::vector<Use> premises_like(const TriplePattern& triple) const {
    return find(premises_, triple);
  }

 private:
  struct Uses {
    std::vector<Use> all;
    std::unordered_map<model::Value, std::vector<Use>, model::ValueHash> by_symbol;
  };

  [[nodiscard]] const Node& symbol_of(const TriplePattern& triple) const;
  [[nodiscard]] std::vector<Use> find(const Uses& uses, const TriplePattern& triple) const;

  model::Value type_;
  Uses heads_;
  Uses premises_;
};

}  // namespace semcep::planner::unfolding
