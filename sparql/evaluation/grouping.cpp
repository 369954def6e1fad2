#include "sparql/evaluation/grouping.h"

#include <algorithm>

#include "sparql/accumulator.h"
#include "sparql/evaluation/expressions.h"

namespace semcep::sparql {
namespace {

using model::Table;
using model::Value;

struct Groups {
  Table heads;  // what all members of a group have in common
  std::vector<RowNumbers> members;
};

Groups one_for_each_key(const Context& context, const Table& keys, const Table& rows, std::size_t width) {
  Groups groups{Table(width, keys.size()), std::vector<RowNumbers>(keys.size())};
  for (std::size_t key = 0; key < keys.size(); ++key) std::ranges::copy(keys[key], groups.heads[key].begin());
  for (std::size_t row = 0; row < rows.size(); ++row)
    groups.members[rows[row][context.tag].as_integer()].push_back(row);
  return groups;
}

Groups by_conditions(const Context& context, const std::vector<Assignment>& conditions, Table& rows,
                     std::size_t width) {
  std::vector<Slot> slots = united(context.fixed, {context.tag});
  std::vector<Column> unnamed;
  for (const Assignment& condition : conditions) {
    if (condition.slot == kNoSlot) continue;
    extend_rows(context, {&condition, 1}, rows);
    slots.push_back(condition.slot);
  }
  for (const Assignment& condition : conditions) {
    if (condition.slot == kNoSlot) unnamed.push_back(values_of(context, *condition.expression, rows));
  }
  RowIndex index(slots.size() + unnamed.size());
  std::vector<Value> key;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    key.clear();
    for (const Slot slot : slots) key.push_back(rows[row][slot]);
    for (const Column& column : unnamed) key.push_back(column[row]);
    index.add(key, row);
  }
  return {spread(index.keys(), slots, width), index.groups()};
}

// What `aggregate` takes from each row. For COUNT(*) that is a number, the same for equal rows if DISTINCT.
Column arguments_of(const Context& context, const Expression& aggregate, const Table& rows) {
  if (!aggregate.arguments.empty()) return values_of(context, aggregate.arguments.front(), rows);
  Column numbers(rows.size(), tag_value(0));
  RowSet seen(rows.width());
  for (std::size_t row = 0; aggregate.distinct && row < rows.size(); ++row)
    numbers[row] = tag_value(seen.add(rows[row]));
  return numbers;
}

// Sums too, since they round.
bool depends_on_order(Aggregate aggregate) {
  return aggregate != Aggregate::kCount && aggregate != Aggregate::kMin && aggregate != Aggregate::kMax &&
         aggregate != Aggregate::kSample;
}

Value aggregated(const Context& context, const Expression& aggregate, Table values) {
  if (aggregate.distinct) values.remove_duplicates();
  if (depends_on_order(aggregate.aggregate)) sort_rows(values, context.terms);
  Accumulator accumulator(aggregate.aggregate, context.terms, aggregate.constant);
  for (const Value value : values.cells()) accumulator.add(value);
  return accumulator.result();
}

}  // namespace

Table group_rows(const Context& context, const Select& select, std::span<const Expression> aggregates,
                 const Table& keys, Table rows) {
  const std::size_t width = keys.width() + aggregates.size();
  Groups groups = select.group_by.empty() ? one_for_each_key(context, keys, rows, width)
                                          : by_conditions(context, select.group_by, rows, width);
  for (std::size_t i = 0; i < aggregates.size(); ++i) {
    const Column arguments = arguments_of(context, aggregates[i], rows);
    for (std::size_t group = 0; group < groups.members.size(); ++group) {
      Table values(1);
      for (const std::size_t row : groups.members[group]) values.add_row({&arguments[row], 1});
      groups.heads[group][keys.width() + i] = aggregated(context, aggregates[i], std::move(values));
    }
  }
  return std::move(groups.heads);
}

}  // namespace semcep::sparql
