// Solution modifiers, in the order of 18.2.4 and 18.2.5.
#include "sparql/evaluation/select.h"

#include <algorithm>

#include "sparql/evaluation/expressions.h"
#include "sparql/evaluation/grouping.h"
#include "sparql/operators.h"

namespace semcep::sparql {
namespace {

using model::Table;

// The clauses that may contain aggregates.
struct Clauses {
  std::vector<Expression> having;
  std::vector<Assignment> projection;
  std::vector<OrderKey> order_by;
};

// Replaces each aggregate by a slot, numbered from `first`, and returns them in that order.
std::vector<Expression> take_aggregates(Clauses& clauses, Slot first) {
  std::vector<Expression> aggregates;
  const std::function<void(Expression&)> take = [&](Expression& expression) {
    if (expression.op == Expression::Op::kAggregate) {
      aggregates.push_back(std::move(expression));
      expression = make_variable(first + aggregates.size() - 1);
    }
    std::ranges::for_each(expression.arguments, take);
  };
  std::ranges::for_each(clauses.having, take);
  for (Assignment& column : clauses.projection) {
    if (column.expression) take(*column.expression);
  }
  for (OrderKey& key : clauses.order_by) take(key.expression);
  return aggregates;
}

class RowOrder {
 public:
  RowOrder(const Context& context, const std::vector<OrderKey>& order_by, const std::vector<Slot>& projected,
           const Table& rows)
      : terms_(context.terms), order_by_(order_by), projected_(columns_of(rows, projected)) {
    for (const OrderKey& key : order_by) keys_.push_back(values_of(context, key.expression, rows));
  }

  bool operator()(std::size_t left, std::size_t right) const {
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      const auto ordering = order_by_value(keys_[key][left], keys_[key][right], terms_);
      if (std::is_neq(ordering)) return std::is_lt(ordering) != order_by_[key].descending;
    }
    return precedes(projected_[left], projected_[right], terms_);
  }

  // Keeps the first of the rows that are projected alike.
  void remove_duplicates(RowNumbers& rows) const {
    RowSet seen(projected_.width());
    RowNumbers kept;
    for (const std::size_t row : rows) {
      const std::size_t number = seen.add(projected_[row]);
      if (number == kept.size()) kept.push_back(row);
      if (!keys_.empty() && (*this)(row, kept[number])) kept[number] = row;
    }
    rows = std::move(kept);
  }

 private:
  const model::TermTable& terms_;
  const std::vector<OrderKey>& order_by_;
  Table projected_;
  std::vector<Column> keys_;
};

Table order_and_slice(const Context& context, const Select& select, const Clauses& clauses,
                      const Table& rows) {
  const RowOrder order(context, clauses.order_by, projected_slots(select), rows);
  const RowIndex by_key = index_by(rows, {&context.tag, 1});
  RowNumbers chosen;
  for (RowNumbers group : by_key.groups()) {
    if (select.distinct) order.remove_duplicates(group);
    const std::size_t begin = std::min<std::uint64_t>(select.offset, group.size());
    const std::size_t end =
        begin + std::min<std::uint64_t>(select.limit.value_or(group.size()), group.size() - begin);
    if (end < group.size()) {
      std::ranges::partial_sort(group, group.begin() + end, std::cref(order));
    } else {
      std::ranges::stable_sort(group, std::cref(order));
    }
    chosen.insert(chosen.end(), group.begin() + begin, group.begin() + end);
  }
  return picked(rows, chosen);
}

// All that comes before the projection.
Table solutions_of(const Context& context, const Select& select, Clauses& clauses, const Table& keys) {
  const bool values_first = select.values && !select.grouped && select.having.empty();
  Table rows = solve(context, select.where, values_first ? solve(context, *select.values, keys) : keys);
  if (select.grouped)
    rows = group_rows(context, select, take_aggregates(clauses, keys.width()), keys, std::move(rows));
  filter_rows(context, clauses.having, rows);
  if (select.values && !values_first) rows = solve(context, *select.values, std::move(rows));
  return rows;
}

}  // namespace

std::vector<Slot> projected_slots(const Select& select) {
  std::vector<Slot> slots;
  slots.reserve(select.projection.size());
  for (const Assignment& column : select.projection) slots.push_back(column.slot);
  return slots;
}

Table solve_select(const Context& context, const Select& select, const Table& keys) {
  Clauses clauses{select.having, select.projection, select.order_by};
  Table rows = solutions_of(context, select, clauses, keys);
  extend_rows(context, clauses.projection, rows);
  const bool is_ordered = !select.order_by.empty() || select.offset > 0 || select.limit;
  if (is_ordered) rows = order_and_slice(context, select, clauses, rows);

  std::vector<Slot> kept = projected_slots(select);
  kept.insert(kept.end(), context.fixed.begin(), context.fixed.end());
  kept.push_back(context.tag);
  rows = columns_of(rows, kept);
  if (select.distinct && !is_ordered) rows.remove_duplicates();
  return spread(rows, kept, keys.width());
}

}  // namespace semcep::sparql
