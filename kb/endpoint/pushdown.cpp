#include "kb/endpoint/pushdown.h"

#include <algorithm>

#include "sparql/evaluation/rows.h"

namespace semcep::kb::endpoint {
namespace {

using sparql::Pattern;
using sparql::Slot;
using sparql::Slots;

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

}  // namespace

Pushdown::Pushdown(Client& client, Pattern pattern, const std::vector<Slot>& inputs, const model::Table& keys,
                   const std::vector<Slot>& outputs, std::optional<std::uint64_t> limit)
    : pattern_(std::move(pattern)), inputs_(sorted(inputs)) {
  collect(pattern_, sorted(outputs), {});
  for (Group& group : groups_) {
    std::vector<Slot> columns;
    for (const Slot input : group.inputs)
      columns.push_back(static_cast<Slot>(std::ranges::find(inputs, input) - inputs.begin()));
    group.fetch.emplace(client, group.branches, group.inputs, sparql::columns_of(keys, columns), limit);
  }
}

// `needed` is what the patterns above read, and `filters` what they demand of every solution.
void Pushdown::collect(Pattern& pattern, Slots needed, std::vector<sparql::Expression> filters) {
  using Op = Pattern::Op;
  for (const sparql::Expression& expression : pattern.expressions) {
    needed = sparql::united(needed, sparql::mentioned(expression));
    if (pattern.op == Op::kFilter) filters.push_back(expression);
  }
  switch (pattern.op) {
    case Op::kBgp: return add_branch(pattern, needed, std::move(filters));
    case Op::kUnion:
      for (Pattern& child : pattern.children) collect(child, needed, filters);
      return;
    case Op::kLeftJoin:
    case Op::kMinus: needed = sparql::united(needed, sparql::mentioned(pattern.children[1])); [[fallthrough]];
    case Op::kFilter:
    case Op::kExtend: return collect(pattern.children.front(), std::move(needed), std::move(filters));
    default: return;
  }
}

void Pushdown::add_branch(Pattern& place, const Slots& needed, std::vector<sparql::Expression> filters) {
  const auto has_path = [](const sparql::TriplePattern& triple) { return triple.path != nullptr; };
  if (place.triples.empty() || std::ranges::any_of(place.triples, has_path) ||
      !is_connected(place.triples, inputs_))
    return;
  const Slots slots = sparql::mentioned(place);
  const Slots inputs = sparql::common(slots, inputs_);
  Branch branch{place.triples, sparql::without(sparql::common(slots, needed), inputs), std::move(filters)};
  const Slots resources = sparql::common(resource_slots(branch), inputs);
  auto group = std::ranges::find_if(
      groups_, [&](const Group& each) { return each.inputs == inputs && each.resources == resources; });
  if (group == groups_.end()) {
    group = groups_.emplace(group);
    group->inputs = inputs;
    group->resources = resources;
  }
  group->branches.push_back(std::move(branch));
  group->places.push_back(&place);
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
