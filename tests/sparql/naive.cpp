#include "tests/sparql/naive.h"

#include <utility>

#include "sparql/accumulator.h"
#include "sparql/functions/call.h"
#include "sparql/operators.h"

namespace semcep::tests {
namespace {

using namespace sparql;
using model::Value;
using Values = std::vector<Value>;

template <typename Item>
std::vector<Item> distinct(const std::vector<Item>& items) {
  std::vector<Item> result;
  for (const Item& item : items) {
    if (std::ranges::count(result, item) == 0) result.push_back(item);
  }
  return result;
}

template <typename Item>
void extend(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

bool compatible(const Mapping& left, const Mapping& right) {
  return std::ranges::all_of(left, [&](const auto& pair) {
    return !right.contains(pair.first) || right.at(pair.first) == pair.second;
  });
}

Mappings join(const Mappings& left, const Mappings& right) {
  Mappings result;
  for (const Mapping& one : left) {
    for (const Mapping& other : right) {
      if (compatible(one, other)) result.emplace_back(one).insert(other.begin(), other.end());
    }
  }
  return result;
}

bool is_variable(const Naive& naive, const Node& node) {
  return node.is_variable() && !naive.substituted.contains(node.slot);
}

Value term_of(const Naive& naive, const Node& node) {
  return node.is_variable() ? value_in(naive.substituted, node.slot) : node.constant;
}

// The mapping, if there is one, under which the nodes are these terms. An unbound term fits anything.
Mappings matched(const Naive& naive, const std::vector<Node>& nodes, std::span<const Value> terms) {
  Mappings result(1);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!terms[i].is_bound()) continue;
    if (is_variable(naive, nodes[i])) {
      result = join(result, {{{nodes[i].slot, terms[i]}}});
    } else if (term_of(naive, nodes[i]) != terms[i]) {
      return {};
    }
  }
  return result;
}

Values ends(const MemoryGraph& graph, const Path& path, Value start, bool forwards);

Values ends(const MemoryGraph& graph, const Path& path, const Values& starts, bool forwards) {
  Values result;
  for (const Value start : starts) extend(result, ends(graph, path, start, forwards));
  return result;
}

Values ends(const MemoryGraph& graph, const Path& path, Value start, bool forwards) {
  Values result;
  switch (path.op) {
    case Path::Op::kLink:
    case Path::Op::kNegated:
      for (const auto& [s, p, o] : graph.triples()) {
        const bool fits =
            path.op == Path::Op::kLink ? p == path.iri : std::ranges::count(path.parts, p, &Path::iri) == 0;
        if (fits && (forwards ? s : o) == start) result.push_back(forwards ? o : s);
      }
      return distinct(result);
    case Path::Op::kInverse: return ends(graph, path.parts[0], start, !forwards);
    case Path::Op::kSequence:
      result = {start};
      for (std::size_t i = 0; i < path.parts.size(); ++i)
        result = ends(graph, path.parts[forwards ? i : path.parts.size() - 1 - i], result, forwards);
      return result;
    case Path::Op::kAlternative:
      for (const Path& part : path.parts) extend(result, ends(graph, part, start, forwards));
      return result;
    default:
      result = distinct(ends(graph, path.parts[0], start, forwards));
      for (std::size_t i = 0; path.op != Path::Op::kZeroOrOne && i < result.size(); ++i) {
        extend(result, ends(graph, path.parts[0], result[i], forwards));
        result = distinct(result);
      }
      if (path.op != Path::Op::kOneOrMore) result.push_back(start);
      return distinct(result);
  }
}

Mappings solve_triple(const Naive& naive, const TriplePattern& pattern) {
  Mappings result;
  Values starts;
  for (const MemoryGraph::Triple& triple : naive.graph->triples()) {
    if (pattern.path == nullptr)
      extend(result, matched(naive, {pattern.subject, pattern.predicate, pattern.object}, triple));
    extend(starts, {triple[0], triple[2]});
  }
  if (pattern.path == nullptr) return result;
  extend(starts, {term_of(naive, pattern.subject), term_of(naive, pattern.object)});
  std::erase(starts, Value());
  for (const Value start : distinct(starts)) {
    for (const Value end : ends(*naive.graph, *pattern.path, start, true))
      extend(result, matched(naive, {pattern.subject, pattern.object}, std::array{start, end}));
  }
  return result;
}

bool holds(const Naive& naive, const std::vector<Expression>& conditions, const Mapping& mapping,
           const Mappings& group = {}) {
  return std::ranges::all_of(conditions, [&](const Expression& condition) {
    return effective_boolean(naive.value(condition, mapping, group), naive.terms).value_or(false);
  });
}

Mappings bound(const Naive& naive, const Mapping& mapping, Slot slot, Value value) {
  return join({mapping}, matched(naive, {{slot}}, {&value, 1}));
}

// The operators that decide on each solution of their first operand in turn.
Mappings solve_each(const Naive& naive, const Pattern& pattern, const Mapping& left, const Mappings& right) {
  Mappings result;
  switch (pattern.op) {
    case Pattern::Op::kFilter: return holds(naive, pattern.expressions, left) ? Mappings{left} : result;
    case Pattern::Op::kExtend:
      return bound(naive, left, pattern.slots[0], naive.value(pattern.expressions[0], left));
    case Pattern::Op::kLeftJoin:
      result = join({left}, right);
      std::erase_if(result,
                    [&](const Mapping& mapping) { return !holds(naive, pattern.expressions, mapping); });
      return result.empty() ? Mappings{left} : result;
    default:
      for (const Mapping& other : right) {
        const auto is_shared = [&](const auto& pair) { return other.contains(pair.first); };
        if (compatible(left, other) && std::ranges::any_of(left, is_shared)) return result;
      }
      return {left};
  }
}

bool less(const Values& left, const Values& right, const model::TermTable& terms) {
  return std::ranges::lexicographical_compare(
      left, right, [&](Value a, Value b) { return std::is_lt(order(a, b, terms)); });
}

Value aggregate(const Naive& naive, const Expression& expression, const Mappings& group) {
  if (expression.arguments.empty())
    return Value::integer(std::ssize(expression.distinct ? distinct(group) : group));
  Values values;
  for (const Mapping& member : group) values.push_back(naive.value(expression.arguments[0], member));
  std::ranges::sort(values, [&](Value a, Value b) { return std::is_lt(order(a, b, naive.terms)); });
  Accumulator accumulator(expression.aggregate, naive.terms, expression.constant);
  for (const Value value : expression.distinct ? distinct(values) : values) accumulator.add(value);
  return accumulator.result();
}

// `||` where `decisive` is true, else `&&`.
Value logical(const Values& operands, bool decisive, const model::TermTable& terms) {
  Value result = Value::boolean(!decisive);
  for (const Value operand : operands) {
    const auto truth = effective_boolean(operand, terms);
    if (truth == decisive) return Value::boolean(decisive);
    if (!truth) result = {};
  }
  return result;
}

Value apply(const Expression& expression, Values arguments, model::TermTable& terms) {
  const Function function = expression.function;
  if (function == Function::kOr || function == Function::kAnd)
    return logical(arguments, function == Function::kOr, terms);
  if (function >= Function::kEqual && function <= Function::kGreaterOrEqual)
    return compare(function, arguments[0], arguments[1], terms);
  if (function >= Function::kAdd && function <= Function::kDivide)
    return calculate(function, arguments[0], arguments[1], terms);
  if (function == Function::kIn || function == Function::kNotIn) {
    Values tests;
    for (const Value member : std::span(arguments).subspan(1))
      tests.push_back(compare(function == Function::kIn ? Function::kEqual : Function::kNotEqual,
                              arguments[0], member, terms));
    return logical(tests, function == Function::kIn, terms);
  }
  if (function == Function::kIf) {
    const auto truth = effective_boolean(arguments[0], terms);
    return truth ? arguments[*truth ? 1 : 2] : Value();
  }
  if (function != Function::kCoalesce) return call(function, arguments, expression.constant, terms);
  std::erase(arguments, Value());
  return arguments.empty() ? Value() : arguments.front();
}

struct Group {
  Mapping head;
  Mappings members;
};

// Only variables are supported as the keys of GROUP BY.
std::vector<Group> groups_of(const Select& select, const Mappings& solutions) {
  std::vector<Group> groups(select.grouped && select.group_by.empty() ? 1 : 0);
  for (const Mapping& solution : solutions) {
    Mapping head = solution;
    std::erase_if(head, [&](const auto& pair) {
      return select.grouped && std::ranges::count(select.group_by, pair.first, &Assignment::slot) == 0;
    });
    const auto found = select.grouped ? std::ranges::find(groups, head, &Group::head) : groups.end();
    (found == groups.end() ? groups.emplace_back(Group{head}) : *found).members.push_back(solution);
  }
  return groups;
}

struct Answer {
  Values keys;
  Values columns;
};

std::vector<Answer> answers_of(const Naive& naive, const Select& select) {
  std::vector<Answer> answers;
  for (const auto& [head, members] : groups_of(select, naive.solve(select.where))) {
    if (!holds(naive, select.having, head, members)) continue;
    Mappings rows = join({head}, select.values ? naive.solve(*select.values) : Mappings(1));
    for (const Assignment& column : select.projection) {
      if (!column.expression) continue;
      for (const Mapping& row : std::exchange(rows, {}))
        extend(rows, bound(naive, row, column.slot, naive.value(*column.expression, row, members)));
    }
    for (const Mapping& row : rows) {
      Answer& answer = answers.emplace_back();
      for (const OrderKey& key : select.order_by)
        answer.keys.push_back(naive.value(key.expression, row, members));
      for (const Assignment& column : select.projection) answer.columns.push_back(value_in(row, column.slot));
    }
  }
  return answers;
}

}  // namespace

Value value_in(const Mapping& mapping, Slot slot) {
  return mapping.contains(slot) ? mapping.at(slot) : Value();
}

Value Naive::value(const Expression& expression, const Mapping& mapping, const Mappings& group) const {
  switch (expression.op) {
    case Expression::Op::kConstant: return expression.constant;
    case Expression::Op::kVariable:
      return value_in(substituted.contains(expression.slot) ? substituted : mapping, expression.slot);
    case Expression::Op::kAggregate: return aggregate(*this, expression, group);
    case Expression::Op::kExists: {
      Naive inner = *this;
      inner.substituted.insert(mapping.begin(), mapping.end());
      return Value::boolean(!inner.solve(expression.pattern[0]).empty());
    }
    default: {
      Values arguments;
      for (const Expression& argument : expression.arguments)
        arguments.push_back(value(argument, mapping, group));
      return apply(expression, arguments, terms);
    }
  }
}

Mappings Naive::solve(const Select& select) const {
  std::vector<Answer> answers = answers_of(*this, select);
  std::ranges::sort(answers, [&](const Answer& left, const Answer& right) {
    for (std::size_t i = 0; i < left.keys.size(); ++i) {
      const auto ordering = order_by_value(left.keys[i], right.keys[i], terms);
      if (std::is_neq(ordering))
        return select.order_by[i].descending ? std::is_gt(ordering) : std::is_lt(ordering);
    }
    return less(left.columns, right.columns, terms);
  });
  std::vector<Node> columns;
  columns.reserve(select.projection.size());
  for (const Assignment& column : select.projection) columns.push_back({column.slot});
  Mappings result;
  for (const Answer& answer : answers) extend(result, matched(*this, columns, answer.columns));
  if (select.distinct) result = distinct(result);
  result.erase(result.begin(), result.begin() + std::min<std::ptrdiff_t>(select.offset, std::ssize(result)));
  if (select.limit && *select.limit < result.size()) result.resize(*select.limit);
  return result;
}

Mappings Naive::solve(const Pattern& pattern) const {
  using Op = Pattern::Op;
  Mappings result(pattern.op == Op::kBgp || pattern.op == Op::kJoin ? 1 : 0);
  switch (pattern.op) {
    case Op::kBgp:
      for (const TriplePattern& triple : pattern.triples) result = join(result, solve_triple(*this, triple));
      return result;
    case Op::kJoin:
      for (const Pattern& child : pattern.children) result = join(result, solve(child));
      return result;
    case Op::kUnion:
      for (const Pattern& child : pattern.children) extend(result, solve(child));
      return result;
    case Op::kValues: {
      std::vector<Node> columns;
      columns.reserve(pattern.slots.size());
      for (const Slot slot : pattern.slots) columns.push_back({slot});
      for (std::size_t row = 0; row < pattern.rows.size(); ++row)
        extend(result, matched(*this, columns, pattern.rows[row]));
      return result;
    }
    case Op::kGraph:
      for (const Value name : dataset.graph_names()) {
        const Naive inner{terms, dataset, dataset.named_graph(name), substituted};
        extend(result, join(matched(*this, {pattern.name}, {&name, 1}), inner.solve(pattern.children[0])));
      }
      return result;
    case Op::kService:
      return Naive{
          .terms = terms, .dataset = *dataset.service(pattern.name.constant), .substituted = substituted}
          .solve(pattern.children[0]);
    case Op::kSelect: return solve(pattern.select[0]);
    default: {
      const Mappings right = pattern.children.size() > 1 ? solve(pattern.children[1]) : Mappings();
      for (const Mapping& left : solve(pattern.children[0]))
        extend(result, solve_each(*this, pattern, left, right));
      return result;
    }
  }
}

}  // namespace semcep::tests
