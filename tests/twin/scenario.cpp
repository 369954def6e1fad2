#include "tests/twin/scenario.h"

#include <algorithm>
#include <set>

namespace semcep::twin {

bool contains(const Pattern& pattern, std::size_t step) {
  if (pattern.op == Pattern::Op::kStep) return pattern.step == step;
  return std::ranges::any_of(pattern.operands,
                             [&](const Pattern& operand) { return contains(operand, step); });
}

const Pattern& group_of(const Pattern& pattern, std::size_t left, std::size_t right) {
  for (const Pattern& operand : pattern.operands) {
    if (contains(operand, left) && contains(operand, right)) return group_of(operand, left, right);
  }
  return pattern;
}

bool may_be_empty(const Pattern& pattern, const std::vector<Step>& steps) {
  if (pattern.op == Pattern::Op::kStep) return steps[pattern.step].negated || steps[pattern.step].least == 0;
  const auto empty = [&](const Pattern& operand) { return may_be_empty(operand, steps); };
  return pattern.op == Pattern::Op::kOr ? std::ranges::any_of(pattern.operands, empty)
                                        : std::ranges::all_of(pattern.operands, empty);
}

std::vector<std::string> variables_of(const Block& block) {
  std::set<std::string> names;
  for (const auto* triples : {&block.triples, &block.alternatives, &block.optional}) {
    for (const TriplePattern& triple : *triples) {
      for (const Expression& term : triple) {
        if (term.kind == Expression::Kind::kVariable) names.insert(term.name);
      }
    }
  }
  return {names.begin(), names.end()};
}

bool binds(const Block& block, const std::string& variable) {
  return std::ranges::count(variables_of(block), variable) > 0;
}

bool is_fresh(const Step& step, const std::string& variable) {
  return step.repeated && std::ranges::count(step.same, variable) == 0;
}

std::vector<const Expression*> parts_of(const Expression& expression) {
  std::vector<const Expression*> parts = {&expression};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (const Expression& operand : parts[i]->operands) parts.push_back(&operand);
  }
  return parts;
}

}  // namespace semcep::twin
