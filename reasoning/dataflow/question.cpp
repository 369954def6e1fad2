#include "reasoning/dataflow/question.h"

#include "sparql/evaluation/context.h"

namespace semcep::reasoning {

using model::Table;
using sparql::Pattern;
using sparql::Slot;

Table Question::ask(const Table& keys, const sparql::Dataset& dataset, model::Value now,
                    model::TermTable& terms) const {
  const auto number = static_cast<Slot>(width);
  const sparql::Context context{terms, &dataset, &dataset.default_graph(), now, number + 1};
  Pattern given{.op = Pattern::Op::kValues, .slots = key_slots, .rows = Table(keys.width() + 1)};
  given.slots.push_back(number);
  for (std::size_t key = 0; key < keys.size(); ++key)
    *std::ranges::copy(keys[key], given.rows.add_row().begin()).out = sparql::tag_value(key);

  Table rows(width + 2, 1);
  rows[0][context.tag] = sparql::tag_value(0);
  if (pattern.op == Pattern::Op::kJoin) {
    rows = sparql::solve(context, pattern.children.back(), sparql::solve(context, given, std::move(rows)));
  } else {
    Pattern whole = pattern;
    whole.children.front() = std::move(given);
    rows = sparql::solve(context, whole, std::move(rows));
  }
  std::vector<Slot> slots = result_slots;
  slots.push_back(number);
  return sparql::columns_of(rows, slots);
}

}  // namespace semcep::reasoning
