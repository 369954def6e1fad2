#include "sparql/analysis.h"

#include <algorithm>
#include <iterator>

namespace semcep::sparql {
namespace {

// The one traversal of the algebra, for const and mutable trees alike.
template <typename OnPattern, typename OnExpression, typename OnSlot>
struct Traversal {
  OnPattern on_pattern;
  OnExpression on_expression;
  OnSlot on_slot;

  void slot(auto& slot) const {
    if (slot != kNoSlot) on_slot(slot);
  }

  void triple(auto& triple) const {
    slot(triple.subject.slot);
    slot(triple.predicate.slot);
    slot(triple.object.slot);
  }

  void expression(auto& node) const {
    on_expression(node);
    if (node.op == Expression::Op::kVariable) slot(node.slot);
    for (auto& argument : node.arguments) expression(argument);
    for (auto& inner : node.pattern) pattern(inner);
  }

  void assignments(auto& list) const {
    for (auto& assignment : list) {
      if (assignment.expression) expression(*assignment.expression);
      slot(assignment.slot);
    }
  }

  void select(auto& node) const {
    pattern(node.where);
    assignments(node.group_by);
    for (auto& condition : node.having) expression(condition);
    if (node.values) pattern(*node.values);
    assignments(node.projection);
    for (auto& key : node.order_by) expression(key.expression);
  }

  void pattern(auto& node) const {
    on_pattern(node);
    slot(node.name.slot);
    for (auto& each : node.triples) triple(each);
    for (auto& child : node.children) pattern(child);
    for (auto& each : node.expressions) expression(each);
    for (auto& each : node.slots) slot(each);
    for (auto& each : node.select) select(each);
  }
};

constexpr auto kIgnore = [](const auto& /*node*/) {};

template <typename OnPattern, typename OnExpression, typename OnSlot>
auto traversal(OnPattern on_pattern, OnExpression on_expression, OnSlot on_slot) {
  return Traversal<OnPattern, OnExpression, OnSlot>{std::move(on_pattern), std::move(on_expression),
                                                    std::move(on_slot)};
}

auto collecting(Slots& slots) {
  return traversal(kIgnore, kIgnore, [&slots](Slot slot) { slots.push_back(slot); });
}

auto visiting(const Visitor& visitor) {
  return traversal(
      [&visitor](Pattern& pattern) {
        if (visitor.pattern) visitor.pattern(pattern);
      },
      [&visitor](Expression& expression) {
        if (visitor.expression) visitor.expression(expression);
      },
      kIgnore);
}

Slots normalized(Slots slots) {
  std::erase(slots, kNoSlot);
  std::ranges::sort(slots);
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  return slots;
}

void collect_in_scope(const Pattern& pattern, Slots& slots) {
  for (const TriplePattern& triple : pattern.triples) collecting(slots).triple(triple);
  slots.insert(slots.end(), pattern.slots.begin(), pattern.slots.end());
  if (pattern.op == Pattern::Op::kGraph) slots.push_back(pattern.name.slot);
  for (const Select& select : pattern.select) {
    for (const Assignment& column : select.projection) slots.push_back(column.slot);
  }
  for (const Pattern& child : pattern.children) {
    collect_in_scope(child, slots);
    if (pattern.op == Pattern::Op::kMinus) break;
  }
}

Slots columns_without_undef(const Pattern& values) {
  Slots slots = values.slots;
  for (std::size_t row = 0; row < values.rows.size(); ++row) {
    for (std::size_t column = 0; column < slots.size(); ++column) {
      if (!values.rows[row][column].is_bound()) slots[column] = kNoSlot;
    }
  }
  return normalized(std::move(slots));
}

Slots always_projected(const Select& select) {
  const auto plain = [](const std::vector<Assignment>& list) {
    Slots slots;
    for (const Assignment& assignment : list) {
      if (!assignment.expression) slots.push_back(assignment.slot);
    }
    return normalized(std::move(slots));
  };
  Slots bound = always_bound(select.where);
  if (select.grouped) bound = common(bound, plain(select.group_by));
  if (select.values) bound = united(bound, always_bound(*select.values));
  return common(bound, plain(select.projection));
}

void collect_conjuncts(const Expression& expression, std::vector<Expression>& found) {
  if (expression.op == Expression::Op::kCall && expression.function == Function::kAnd) {
    for (const Expression& operand : expression.arguments) collect_conjuncts(operand, found);
  } else {
    found.push_back(expression);
  }
}

}  // namespace

bool contains(const Slots& slots, Slot slot) { return std::ranges::binary_search(slots, slot); }

Slots united(const Slots& left, const Slots& right) {
  Slots slots;
  std::ranges::set_union(left, right, std::back_inserter(slots));
  return slots;
}

Slots common(const Slots& left, const Slots& right) {
  Slots slots;
  std::ranges::set_intersection(left, right, std::back_inserter(slots));
  return slots;
}

Slots without(const Slots& left, const Slots& right) {
  Slots slots;
  std::ranges::set_difference(left, right, std::back_inserter(slots));
  return slots;
}

Slots mentioned(const Pattern& pattern) {
  Slots slots;
  collecting(slots).pattern(pattern);
  return normalized(std::move(slots));
}

Slots mentioned(const Expression& expression) {
  Slots slots;
  collecting(slots).expression(expression);
  return normalized(std::move(slots));
}

Slots mentioned(const TriplePattern& triple) {
  return normalized({triple.subject.slot, triple.predicate.slot, triple.object.slot});
}

Slots in_scope(const Pattern& pattern) {
  Slots slots;
  collect_in_scope(pattern, slots);
  return normalized(std::move(slots));
}

Slots always_bound(const Pattern& pattern) {
  using Op = Pattern::Op;
  if (pattern.op == Op::kBgp) return in_scope(pattern);
  if (pattern.op == Op::kValues) return columns_without_undef(pattern);
  if (pattern.op == Op::kSelect) return always_projected(pattern.select.front());
  if (pattern.silent || pattern.children.empty()) return {};

  Slots slots = always_bound(pattern.children.front());
  if (pattern.op == Op::kJoin || pattern.op == Op::kUnion) {
    const auto combine = pattern.op == Op::kJoin ? united : common;
    for (std::size_t i = 1; i < pattern.children.size(); ++i) {
      slots = combine(slots, always_bound(pattern.children[i]));
    }
  } else if (pattern.op == Op::kGraph && pattern.name.is_variable()) {
    slots = united(slots, {pattern.name.slot});
  } else if (pattern.op == Op::kExtend) {
    // Any other expression may be an error, which leaves its variable unbound.
    const Expression& value = pattern.expressions.front();
    if (value.op == Expression::Op::kConstant && value.constant.is_bound())
      slots = united(slots, pattern.slots);
  }
  return slots;
}

void for_each_slot(Pattern& pattern, const std::function<void(Slot&)>& visit) {
  traversal(kIgnore, kIgnore, std::cref(visit)).pattern(pattern);
}

void for_each_slot(Expression& expression, const std::function<void(Slot&)>& visit) {
  traversal(kIgnore, kIgnore, std::cref(visit)).expression(expression);
}

void walk(Pattern& pattern, const Visitor& visitor) { visiting(visitor).pattern(pattern); }

void walk(Expression& expression, const Visitor& visitor) { visiting(visitor).expression(expression); }

bool has_exists(const Expression& expression) {
  return expression.op == Expression::Op::kExists || std::ranges::any_of(expression.arguments, has_exists);
}

std::vector<Expression> conjuncts(const Expression& expression) {
  std::vector<Expression> found;
  collect_conjuncts(expression, found);
  return found;
}

Expression make_constant(model::Value value) { return {.op = Expression::Op::kConstant, .constant = value}; }

Expression make_variable(Slot slot) { return {.op = Expression::Op::kVariable, .slot = slot}; }

Expression make_call(Function function, std::vector<Expression> arguments) {
  Expression call{.op = Expression::Op::kCall, .function = function, .arguments = std::move(arguments)};
  if (!call.arguments.empty()) {
    call.span = call.arguments.front().span;
    call.span.end = std::max(call.span.end, call.arguments.back().span.end);
  }
  return call;
}

Pattern make_filter(Pattern pattern, std::vector<Expression> filters) {
  if (filters.empty()) return pattern;
  Pattern filter{.op = Pattern::Op::kFilter, .expressions = std::move(filters), .span = pattern.span};
  filter.children.push_back(std::move(pattern));
  return filter;
}

}  // namespace semcep::sparql
