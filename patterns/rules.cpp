#include "patterns/rules.h"

#include <algorithm>

#include "patterns/dependencies.h"

namespace semcep::patterns {

std::int64_t RuleContext::delay_from(const std::string& other) const {
  const auto found = std::ranges::find(delays, other, &std::pair<std::string, std::int64_t>::first);
  return found == delays.end() ? 0 : found->second;
}

std::optional<std::size_t> RuleContext::find(const std::string& predicate, std::size_t arity) const {
  const auto found = std::ranges::find_if(predicates, [&](const Predicate& each) {
    const bool is_belief =
        each.origin == Predicate::Origin::kOwn || each.origin == Predicate::Origin::kEvents;
    return is_belief && each.name == predicate && each.arity == arity && each.other.empty();
  });
  return found == predicates.end() ? std::nullopt : std::optional<std::size_t>(found - predicates.begin());
}

bool RuleContext::changes_knowledge() const {
  return std::ranges::any_of(predicates, [](const Predicate& each) {
    return each.origin == Predicate::Origin::kKnowledge && each.is_stored;
  });
}

bool is_shown(const Program& program, std::size_t producer) {
  const Producer& own = program.producers[producer];
  if (own.kind != Producer::Kind::kReasoner || !program.reasoners[own.index].rules) return true;
  const std::vector<std::size_t> fellows = producers_of(program, own.index);
  return program.reasoners[own.index]
      .rules->outputs[std::ranges::find(fellows, producer) - fellows.begin()]
      .is_shown;
}

std::vector<std::size_t> writers_of(const Program& program) {
  std::vector<std::size_t> writers;
  for (std::size_t number = 0; number < program.reasoners.size(); ++number) {
    const std::shared_ptr<const Rules>& rules = program.reasoners[number].rules;
    if (rules && std::ranges::any_of(rules->contexts, &RuleContext::changes_knowledge))
      writers.push_back(producers_of(program, number).front());
  }
  return writers;
}

std::vector<std::pair<std::string, double>> weights_of(const Program& program) {
  std::vector<std::pair<std::string, double>> weights;
  for (const Reasoner& reasoner : program.reasoners) {
    if (!reasoner.rules) continue;
    for (const RuleContext& context : reasoner.rules->contexts) {
      std::ranges::copy_if(context.weights, std::back_inserter(weights),
                           [&](const auto& weight) { return std::ranges::count(weights, weight) == 0; });
    }
  }
  return weights;
}

}  // namespace semcep::patterns
