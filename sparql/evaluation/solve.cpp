// The operators of the algebra (18.5), each joined to the solutions so far.
#include <algorithm>

#include <fmt/core.h>

#include "model/text.h"
#include "sparql/evaluation/context.h"
#include "sparql/evaluation/expressions.h"
#include "sparql/evaluation/filtered_join.h"
#include "sparql/evaluation/join_order.h"
#include "sparql/evaluation/select.h"
#include "sparql/evaluation/triples.h"

namespace semcep::sparql {
namespace {

using model::Table;
using model::Value;
using Op = Pattern::Op;

// The slots whose binding from outside would change what the pattern means: those that its last part reads
// and its first may leave unbound.
Slots shielded_slots(const Pattern& pattern) {
  Slots read;
  for (const Expression& expression : pattern.expressions) read = united(read, mentioned(expression));
  if (pattern.op == Op::kLeftJoin || pattern.op == Op::kMinus)
    read = united(read, in_scope(pattern.children[1]));
  return read.empty() ? read : without(read, always_bound(pattern.children.front()));
}

Keys keys_for(const Context& context, const Pattern& pattern, const Table& input, const Slots& passed) {
  return {context, input, common(united(passed, context.fixed), mentioned(pattern))};
}

Table joined_back(const Context& context, const Table& input, const Keys& keys, const Table& solutions) {
  Table result(input.width());
  for_each_compatible(keys.tagged, solutions, [&](std::size_t row, std::size_t solution) {
    add_merged(result, input[row], solutions[solution])[context.tag] = input[row][context.tag];
  });
  return result;
}

Table solve_join(const Context& context, const Pattern& pattern, Table input) {
  for (const Pattern* child : join_order(pattern.children, bound_everywhere(input), *context.graph))
    input = solve(context, *child, std::move(input));
  return input;
}

Table solve_union(const Context& context, const Pattern& pattern, const Table& input) {
  Table result(input.width());
  for (const Pattern& child : pattern.children) append(result, solve(context, child, input));
  return result;
}

Table solve_optional(const Context& context, const Pattern& pattern, Table input) {
  Table left = solve(context, pattern.children[0], std::move(input));
  Table numbered = left;
  for (std::size_t row = 0; row < left.size(); ++row) numbered[row][context.tag] = tag_value(row);
  Table result = solve_filtered(context, pattern.children[1], pattern.expressions, std::move(numbered));
  std::vector<bool> extended(left.size());
  for (std::size_t row = 0; row < result.size(); ++row) {
    Value& tag = result[row][context.tag];
    extended[tag.as_integer()] = true;
    tag = left[tag.as_integer()][context.tag];
  }
  keep_rows(left, [&](std::size_t row) { return !extended[row]; });
  append(result, std::move(left));
  return result;
}

Table solve_minus(const Context& context, const Pattern& pattern, Table input) {
  const Pattern& right = pattern.children[1];
  Table left = solve(context, pattern.children[0], std::move(input));
  const Slots shared = without(common(in_scope(right), bound_somewhere(left)), context.fixed);
  if (shared.empty()) return left;

  // Only what `right` binds anyway is passed, so its solutions have the domain that they would have alone.
  const Keys keys = keys_for(context, right, left, always_bound(right));
  const Table solutions = solve(context, right, keys.distinct);
  std::vector<bool> removed(left.size());
  for (const Shape& left_shape : shapes_of(left, shared)) {
    for (const Shape& right_shape : shapes_of(solutions, left_shape.bound)) {
      if (right_shape.bound.empty()) continue;
      const Slots slots = united(right_shape.bound, {context.tag});
      const RowIndex index = index_by(picked(solutions, right_shape.rows), slots);
      const Table probes = columns_of(picked(keys.tagged, left_shape.rows), slots);
      for (std::size_t i = 0; i < probes.size(); ++i) {
        if (!index.find(probes[i]).empty()) removed[left_shape.rows[i]] = true;
      }
    }
  }
  keep_rows(left, [&](std::size_t row) { return !removed[row]; });
  return left;
}

Table solve_bind(const Context& context, const Pattern& pattern, Table input) {
  Table rows = solve(context, pattern.children.front(), std::move(input));
  const Assignment assignment{pattern.slots.front(), pattern.expressions.front()};
  extend_rows(context, {&assignment, 1}, rows);
  return rows;
}

Table solve_values(const Context& context, const Pattern& pattern, const Table& input) {
  const Table rows = spread(pattern.rows, pattern.slots, input.width());
  const Slots parameters = common(in_scope(pattern), context.parameters);
  Table result(input.width());
  for_each_compatible(input, rows, [&](std::size_t left, std::size_t right) {
    const auto would_bind = [&](Slot slot) {
      return rows[right][slot].is_bound() && !input[left][slot].is_bound();
    };
    if (std::ranges::none_of(parameters, would_bind)) add_merged(result, input[left], rows[right]);
  });
  return result;
}

// Solves the child of a GRAPH or SERVICE once for each term that its name has in `input`.
Table for_each_name(const Pattern& pattern, Table input, const auto& solve_at) {
  if (!pattern.name.is_variable()) return solve_at(pattern.name.constant, std::move(input));
  const RowIndex by_name = index_by(input, {&pattern.name.slot, 1});
  Table result(input.width());
  for (std::size_t name = 0; name < by_name.groups().size(); ++name)
    append(result, solve_at(by_name.keys()[name][0], picked(input, by_name.groups()[name])));
  return result;
}

Table solve_graph(const Context& context, const Pattern& pattern, Table input) {
  const auto solve_in = [&](Value name, Table rows) {
    Context inner = context;
    inner.graph = context.dataset->named_graph(name);
    return inner.graph == nullptr ? Table(rows.width())
                                  : solve(inner, pattern.children.front(), std::move(rows));
  };
  return for_each_name(pattern, std::move(input), [&](Value name, Table rows) {
    if (name.is_bound()) return solve_in(name, std::move(rows));
    Table result(rows.width());
    if (contains(context.parameters, pattern.name.slot)) return result;
    for (const Value each : context.dataset->graph_names()) {
      for (std::size_t row = 0; row < rows.size(); ++row) rows[row][pattern.name.slot] = each;
      append(result, solve_in(each, rows));
    }
    return result;
  });
}

Table solve_at_service(const Context& context, const Pattern& pattern, Value name, Table rows) {
  if (!name.is_bound())
    throw model::DataError("the variable after SERVICE is unbound",
                           "bind it to a source's name in the same group");
  Context inner = context;
  inner.dataset = context.dataset->service(name);
  if (inner.dataset == nullptr) {
    throw model::DataError(fmt::format("SERVICE {} names no knowledge source",
                                       model::printable(context.terms.to_ntriples(name))),
                           "a program declares one as KNOWLEDGE name \"source\"");
  }
  inner.graph = &inner.dataset->default_graph();
  return solve(inner, pattern.children.front(), std::move(rows));
}

Table solve_service(const Context& context, const Pattern& pattern, Table input) {
  require_parameters(context, {pattern.name.slot}, input);
  return for_each_name(pattern, std::move(input), [&](Value name, Table rows) {
    if (!pattern.silent) return solve_at_service(context, pattern, name, std::move(rows));
    try {
      return solve_at_service(context, pattern, name, rows);
    } catch (const model::DataError&) {
      return rows;
    }
  });
}

Table solve_subquery(const Context& context, const Pattern& pattern, const Table& input) {
  const Select& select = pattern.select.front();
  const bool is_sliced = select.offset > 0 || select.limit;
  const Keys keys = keys_for(context, pattern, input,
                             is_sliced ? Slots() : common(always_bound(pattern), always_bound(select.where)));
  return joined_back(context, input, keys, solve_select(context, select, keys.distinct));
}

}  // namespace

Table solve(const Context& context, const Pattern& pattern, Table input) {
  if (input.empty()) return input;
  const Slots shielded = without(shielded_slots(pattern), context.fixed);
  if (!shielded.empty() && !common(shielded, bound_somewhere(input)).empty()) {
    const Keys keys = keys_for(context, pattern, input, without(in_scope(pattern), shielded));
    return joined_back(context, input, keys, solve(context, pattern, keys.distinct));
  }
  switch (pattern.op) {
    case Op::kBgp: return solve_triples(context, pattern, std::move(input));
    case Op::kJoin: return solve_join(context, pattern, std::move(input));
    case Op::kLeftJoin: return solve_optional(context, pattern, std::move(input));
    case Op::kFilter:
      return solve_filtered(context, pattern.children.front(), pattern.expressions, std::move(input));
    case Op::kUnion: return solve_union(context, pattern, input);
    case Op::kMinus: return solve_minus(context, pattern, std::move(input));
    case Op::kExtend: return solve_bind(context, pattern, std::move(input));
    case Op::kValues: return solve_values(context, pattern, input);
    case Op::kGraph: return solve_graph(context, pattern, std::move(input));
    case Op::kService: return solve_service(context, pattern, std::move(input));
    default: return solve_subquery(context, pattern, input);
  }
}

Table solve_for(const Slots& wanted, const Context& context, const Pattern& pattern, Table input) {
  if (pattern.op == Op::kBgp) return solve_triples(context, pattern, std::move(input), &wanted);
  if (pattern.op == Op::kUnion) {
    Table result(input.width());
    for (const Pattern& child : pattern.children) append(result, solve_for(wanted, context, child, input));
    return result;
  }
  if (pattern.op != Op::kExtend || pattern.expressions.front().op != Expression::Op::kConstant)
    return solve(context, pattern, std::move(input));
  Table rows = solve_for(wanted, context, pattern.children.front(), std::move(input));
  const Assignment assignment{pattern.slots.front(), pattern.expressions.front()};
  extend_rows(context, {&assignment, 1}, rows);
  return rows;
}

}  // namespace semcep::sparql
