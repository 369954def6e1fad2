#include "kb/endpoint/pushdown.h"

#include <algorithm>

#include "sparql/evaluation/rows.h"

namespace semcep::kb::endpoint {
namespace {

using sparql::Pattern;
using sparql::Slot;
using sparql::Slots;
using Op = Pattern::Op;

Slots sorted(std::vector<Slot> slots) {
  std::ranges::sort(slots);
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  return slots;
}

// Whether shared variables lead from `reached` to every triple. If not, the server would multiply the parts
// out, where a filter may well join them.
bool is_connected(const std::vector<sparql::TriplePattern>& triples, Slots reached) {
  std::vector<Slots> left;
  left.reserve(triples.size());
  for (const sparql::TriplePattern& triple : triples) left.push_back(sparql::mentioned(triple));
  if (reached.empty()) reached = left.front();
  const auto absorb = [&](const Slots& slots) {
    if (!slots.empty() && sparql::common(slots, reached).empty()) return false;
    reached = sparql::united(reached, slots);
    return true;
  };
  while (std::erase_if(left, absorb) > 0) {
  }
  return left.empty();
}

bool is_plain(const Pattern& pattern) {
  const auto has_path = [](const sparql::TriplePattern& triple) { return triple.path != nullptr; };
  return !pattern.triples.empty() && std::ranges::none_of(pattern.triples, has_path);
}

// Whether each solution extends one of the first child.
bool extends_first_child(const Pattern& pattern) {
  return pattern.op == Op::kFilter || pattern.op == Op::kExtend || pattern.op == Op::kLeftJoin ||
         pattern.op == Op::kMinus;
}

// Finds the basic graph patterns that solutions start from.
void add_starts(Pattern& pattern, std::vector<Pattern*>& starts) {
  if (pattern.op == Op::kBgp && is_plain(pattern)) starts.push_back(&pattern);
  if (extends_first_child(pattern)) add_starts(pattern.children.front(), starts);
  if (pattern.op != Op::kUnion) return;
  for (Pattern& child : pattern.children) add_starts(child, starts);
}

void add_starts(sparql::Expression& expression, std::vector<Pattern*>& starts) {
  for (Pattern& pattern : expression.pattern) add_starts(pattern, starts);
  for (sparql::Expression& argument : expression.arguments) add_starts(argument, starts);
}

}  // namespace

Pushdown::Pushdown(Client& client, Pattern pattern, const std::vector<Slot>& inputs, const model::Table& keys,
                   const std::vector<Slot>& outputs, std::optional<std::uint64_t> limit)
    : pattern_(std::move(pattern)), inputs_(sorted(inputs)) {
  collect(pattern_, {sorted(outputs)});
  for (Group& group : groups_) {
    std::vector<Slot> columns;
    for (const Slot input : group.inputs)
      columns.push_back(static_cast<Slot>(std::ranges::find(inputs, input) - inputs.begin()));
    group.fetch.emplace(client, group.branches, group.inputs, sparql::columns_of(keys, columns), limit);
  }
}

void Pushdown::collect(Pattern& pattern, Surroundings around) {
  if (pattern.op == Op::kBgp) return add_branches(pattern, std::move(around));
  if (pattern.op == Op::kUnion) {
    for (Pattern& child : pattern.children) collect(child, {around.needed, around.filters});
  }
  if (!extends_first_child(pattern)) return;
  for (sparql::Expression& expression : pattern.expressions) {
    around.needed = sparql::united(around.needed, sparql::mentioned(expression));
    if (pattern.op == Op::kFilter) around.filters.push_back(expression);
    add_starts(expression, around.dependents);
  }
  if (pattern.children.size() > 1) {
    around.needed = sparql::united(around.needed, sparql::mentioned(pattern.children[1]));
    add_starts(pattern.children[1], around.dependents);
  }
  collect(pattern.children.front(), std::move(around));
}

Pushdown::Group& Pushdown::group_for(const Slots& inputs, const Slots& resources) {
  for (Group& group : groups_) {
    if (group.inputs == inputs && group.resources == resources) return group;
  }
  Group& group = groups_.emplace_back();
  group.inputs = inputs;
  group.resources = resources;
  return group;
}

void Pushdown::add_branches(Pattern& place, Surroundings around) {
  if (!is_plain(place) || !is_connected(place.triples, inputs_)) return;
  const Slots slots = sparql::mentioned(place);
  const Slots inputs = sparql::common(slots, inputs_);
  const Branch start{place.triples, sparql::without(sparql::common(slots, around.needed), inputs),
                     around.filters};
  Group& group = group_for(inputs, sparql::common(resource_slots(start), inputs));
  group.branches.push_back(start);
  group.places.push_back(&place);

  // Only those solutions of a dependent matter that join one of the start. Asked for as that join, they
  // come in the same reply and so share its blank nodes, with no reliance on the server's OPTIONAL.
  std::erase_if(around.filters, [&](const sparql::Expression& filter) {
    return !sparql::without(sparql::mentioned(filter), slots).empty();
  });
  for (Pattern* dependent : around.dependents) {
    const Slots own = sparql::without(sparql::mentioned(*dependent), inputs);
    Branch joined{start.triples, own, around.filters};
    std::ranges::copy(dependent->triples, std::back_inserter(joined.triples));
    if (!is_connected(dependent->triples, slots) || !sparql::common(own, inputs_).empty() ||
        sparql::common(resource_slots(joined), inputs) != group.resources)
      continue;
    group.branches.push_back(std::move(joined));
    group.places.push_back(dependent);
  }
}

Pattern Pushdown::finish() {
  for (Group& group : groups_) {
    std::vector<model::Table> solutions = group.fetch->finish();
    for (std::size_t i = 0; i < solutions.size(); ++i) {
      std::vector<Slot> slots = group.inputs;
      std::ranges::copy(group.branches[i].wanted, std::back_inserter(slots));
      *group.places[i] = {
          .op = Pattern::Op::kValues, .slots = std::move(slots), .rows = std::move(solutions[i])};
    }
  }
  return std::move(pattern_);
}

}  // namespace semcep::kb::endpoint
