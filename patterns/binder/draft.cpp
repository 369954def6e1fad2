#include "patterns/binder/draft.h"

#include <algorithm>

namespace semcep::patterns::binder {

PatternNode::Op Draft::relation(std::size_t one, std::size_t other) const {
  const auto apart =
      std::ranges::mismatch(facts[one].groups, facts[other].groups, {}, &Group::id, &Group::id);
  return std::prev(apart.in1)->op;
}

bool Draft::are_unordered(std::size_t one, std::size_t other) const {
  const PatternNode::Op op = relation(one, other);
  return op == PatternNode::Op::kAnd || op == PatternNode::Op::kSim;
}

std::vector<std::size_t> Draft::steps_of(std::string_view alias) const {
  std::vector<std::size_t> found;
  for (std::size_t step = 0; step < event.steps.size(); ++step) {
    if (event.steps[step].alias == alias) found.push_back(step);
  }
  return found;
}

std::vector<std::string> Draft::aliases() const {
  std::vector<std::string> found;
  for (const Step& step : event.steps) {
    if (std::ranges::count(found, step.alias) == 0) found.push_back(step.alias);
  }
  return found;
}

const model::Schema* Draft::schema(std::size_t step) const {
  return facts[step].has_source ? &context.program.streams[event.steps[step].source.stream].schema : nullptr;
}

bool Draft::is_fresh(std::size_t step, Slot slot) const {
  return event.steps[step].repeated && sparql::contains(facts[step].binds, slot) &&
         std::ranges::count(event.steps[step].same, slot) == 0;
}

Slot Draft::add_variable(sparql::Variable variable) {
  event.variables.push_back(std::move(variable));
  return static_cast<Slot>(event.variables.size() - 1);
}

}  // namespace semcep::patterns::binder
