// Finds conjunctions that add nothing. The knowledge is closed under the rules, so one conjunction holds
// wherever another does if it maps into all that follows from the other's triples. This is what ends cycles.
#pragma once

#include <vector>

#include "planner/unfolding/conjunction.h"
#include "planner/unfolding/rule_index.h"

namespace semcep::planner::unfolding {

// A conjunction with the triples that follow from its own.
struct Closed {
  Conjunction conjunction;
  std::vector<TriplePattern> implied;
};

class Containment {
 public:
  Containment(const RuleIndex& rules, Context& context) : rules_(rules), context_(context) {}

  [[nodiscard]] Closed close(Conjunction conjunction) const;
  // If true, each solution of `special` is one of `general`.
  [[nodiscard]] bool covers(const Conjunction& general, const Closed& special) const;
  // The same solutions, without the conjunctions and the triples that others imply.
  [[nodiscard]] Union minimized(Union alternatives) const;

 private:
  [[nodiscard]] Conjunction without_implied_triples(Conjunction conjunction) const;

  const RuleIndex& rules_;
  Context& context_;
};

}  // namespace semcep::planner::unfolding
