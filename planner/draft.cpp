#include "planner/draft.h"

#include <algorithm>
#include <numeric>

#include "planner/subgraphs.h"

namespace semcep::planner {
namespace {

using sparql::Expression;
using sparql::Slot;
using sparql::Slots;

Slot place_in(const Slots& slots, Slot slot) { return std::ranges::find(slots, slot) - slots.begin(); }

template <typename Part>
Part with_key_first(Part part, const Draft& draft) {
  sparql::for_each_slot(part, [&](Slot& slot) {
    if (slot < draft.columns) slot = place_in(draft.key, slot);
  });
  return part;
}

}  // namespace

Draft::Draft(const patterns::Condition& condition, const model::Schema& schema)
    : inputs(condition.inputs), columns(schema.attributes.size() + 1), body(condition.body) {
  const auto move = [this](Slot& slot) { slot = moved(slot); };
  sparql::for_each_slot(body, move);
  for (const Slot slot : condition.outputs) outputs.push_back(moved(slot));
  for (const Slot slot : condition.joined) joined.push_back(place_in(outputs, moved(slot)));
  const Slots named = columns_among(sparql::mentioned(body));
  for (Expression filter : condition.filters) {
    sparql::for_each_slot(filter, move);
    const Slots slots = sparql::mentioned(filter);
    const Slots variables = sparql::without(slots, columns_among(slots));
    const bool widens_key = !sparql::without(columns_among(slots), named).empty();
    // Solutions that go on to detection must all pass, so there the filter stays in the block.
    if (variables.empty() && !sparql::has_exists(filter)) {
      column_filters.push_back(std::move(filter));
    } else if (widens_key && condition.outputs.empty() && !sparql::has_exists(filter)) {
      outputs = sparql::united(outputs, variables);
      solution_filters.push_back(std::move(filter));
    } else {
      block_filters.push_back(std::move(filter));
    }
  }
  for (Expression& filter : solution_filters) {
    sparql::for_each_slot(filter, [&](Slot& slot) {
      if (slot >= columns) slot = columns + place_in(outputs, slot);
    });
  }
  key = columns_among(sparql::mentioned(sparql::make_filter(body, block_filters)));
}

Slot Draft::moved(Slot slot) const {
  const auto input = std::ranges::find(inputs, slot, &patterns::Condition::Input::slot);
  return input == inputs.end() ? columns + slot : input->attribute.value_or(columns - 1);
}

Slots Draft::columns_among(const Slots& slots) const {
  return {slots.begin(), std::ranges::lower_bound(slots, columns)};
}

bool Draft::needs_block() const {
  return body.op != sparql::Pattern::Op::kBgp || !body.triples.empty() || !block_filters.empty() ||
         !outputs.empty();
}

sparql::Pattern Draft::keyed_body() const { return with_key_first(body, *this); }

std::vector<Expression> Draft::keyed_filters() const {
  std::vector<Expression> filters;
  filters.reserve(block_filters.size());
  for (const Expression& filter : block_filters) filters.push_back(with_key_first(filter, *this));
  return filters;
}

sparql::Lookup Draft::lookup() const {
  sparql::Lookup lookup{.pattern = sparql::make_filter(keyed_body(), keyed_filters()),
                        .inputs = Slots(key.size())};
  std::iota(lookup.inputs.begin(), lookup.inputs.end(), 0);
  Renumbering renumbering(key.size());
  renumbering.apply(lookup.pattern);
  for (const Slot slot : outputs) lookup.outputs.push_back(renumbering(slot));
  lookup.width = renumbering.width();
  return lookup;
}

}  // namespace semcep::planner
