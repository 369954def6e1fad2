#include "planner/step_joins.h"

#include <algorithm>

#include "patterns/automaton.h"

namespace semcep::planner {
namespace {

using patterns::Enclosure;
using Op = patterns::PatternNode::Op;

bool is_in_every_match(const patterns::Step& step, const std::vector<Enclosure>& around) {
  return !step.negated && step.least > 0 && std::ranges::count(around, Op::kOr, &Enclosure::op) == 0;
}

// Under NEXT, an event that leads nowhere still ends the runs that it extends. It is harmless to drop only if
// it extends none: when it must join what those runs already have, or can only be the first.
bool may_drop(const patterns::ComplexEvent& event, std::size_t step, std::size_t other,
              const std::vector<Enclosure>& around) {
  if (event.policy != patterns::Policy::kNext || event.steps[step].negated) return true;
  const auto is_seq = [](const Enclosure& part) { return part.op == Op::kSeq || part.op == Op::kStep; };
  if (step == 0) return !event.steps[step].repeated && std::ranges::all_of(around, is_seq);
  return other < step && !patterns::are_concurrent(around, other);
}

// Paths are left out, as an empty one holds for values that are in no triple.
std::vector<sparql::TriplePattern> triples_around(sparql::Slot variable, sparql::Pattern body) {
  std::vector<sparql::TriplePattern*> waiting = patterns::mandatory_triples(body);
  std::erase_if(waiting, [](const sparql::TriplePattern* triple) { return triple->path != nullptr; });
  std::vector<sparql::TriplePattern> found;
  for (sparql::Slots reached{variable};;) {
    const auto next = std::ranges::find_if(waiting, [&](const sparql::TriplePattern* triple) {
      return !sparql::common(sparql::mentioned(*triple), reached).empty();
    });
    if (next == waiting.end()) return found;
    found.push_back(**next);
    reached = sparql::united(reached, sparql::mentioned(**next));
    waiting.erase(next);
  }
}

}  // namespace

std::vector<StepJoin> joins_of(const patterns::Program& program, const patterns::ComplexEvent& event,
                               const patterns::Conditions& conditions, std::size_t step) {
  std::vector<StepJoin> joins;
  // What an event's graph says is not in the knowledge.
  const auto has_graphs = [&](std::size_t each) {
    return program.streams[event.steps[each].source.stream].has_graphs();
  };
  if (conditions.steps[step].own.outputs.empty() || has_graphs(step)) return joins;
  const auto enclosures = patterns::enclosures_of(event);
  // A dropped event would go to the next step with the same alias.
  if (std::ranges::count(event.steps, event.steps[step].alias, &patterns::Step::alias) > 1) return joins;
  for (std::size_t other = 0; other < event.steps.size(); ++other) {
    if (other == step || has_graphs(other) || !is_in_every_match(event.steps[other], enclosures[other]))
      continue;
    if (!may_drop(event, step, other, enclosures[step])) continue;
    for (const sparql::Slot variable :
         sparql::common(conditions.steps[step].certain, conditions.steps[other].certain)) {
      StepJoin join{variable, triples_around(variable, conditions.steps[other].own.body)};
      if (!join.triples.empty()) joins.push_back(std::move(join));
    }
  }
  return joins;
}

}  // namespace semcep::planner
