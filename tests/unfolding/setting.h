// A mapped stream, rules and a block, all from text. `:x` is the IRI `<x:x>`.
#pragma once

#include <string>
#include <vector>

#include "planner/unfolding.h"
#include "tests/sparql/world.h"

namespace semcep::tests {

// The stream `e` has the attributes `place IRI`, `kind IRI`, `value INTEGER` and `name STRING`.
// In a mapping, `?e` is the event's node and `?b` and `?c` are its blank nodes.
class Setting : public World {
 public:
  static constexpr std::size_t kAttributes = 4;

  // Each rule is written `head <- body`.
  explicit Setting(const std::string& mapping, const std::vector<std::string>& rule_texts = {});

  void map(const std::string& mapping);

  // In the block, `is:role` is the predicate whose objects are `is:event-node` and `is:subject`.
  patterns::Condition condition(const std::string& block, const std::vector<std::string>& outputs = {});
  planner::Unfolding unfold(const patterns::Condition& condition);

  // The alternatives, each as its body and filters, with ` OR ` between; or the obstacle.
  [[nodiscard]] std::string show(const planner::Unfolding& unfolding) const;
  std::string unfolded(const std::string& block, const std::vector<std::string>& outputs = {});

  patterns::Stream stream;
  std::vector<sparql::Rule> rules;
  sparql::Variables variables;

 private:
  sparql::Block parse(const std::string& text, sparql::Variables& names);
};

}  // namespace semcep::tests
