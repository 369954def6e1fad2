#include "reasoning/queries/planner.h"

#include <algorithm>

#include <fmt/core.h>
#include <xxhash.h>

#include "reasoning/queries/conjunction.h"

namespace semcep::reasoning {
namespace {

using model::Value;
using sparql::Expression;
using sparql::Function;
using sparql::Pattern;
using sparql::united;
using Op = Pattern::Op;

bool calls(const Expression& expression, Function function) {
  return expression.op == Expression::Op::kCall && expression.function == function;
}

bool is_plain(Expression expression) {
  bool plain = true;
  sparql::walk(expression, {.expression = [&](const Expression& node) {
                 plain &= node.op != Expression::Op::kExists && !calls(node, Function::kNow) &&
                          !calls(node, Function::kBnode);
               }});
  return plain;
}

// Whether putting values in for its variables comes to the same as joining them with its solutions.
bool joins_like_substitution(const Pattern& pattern) {
  if (pattern.op == Op::kFilter) {
    const Slots read = sparql::mentioned(sparql::make_filter({}, pattern.expressions));
    if (!sparql::without(read, sparql::always_bound(pattern)).empty()) return false;
  } else if (pattern.op != Op::kBgp && pattern.op != Op::kJoin && pattern.op != Op::kUnion &&
             pattern.op != Op::kGraph) {
    return false;
  }
  return std::ranges::none_of(pattern.triples, [](const auto& triple) { return triple.path != nullptr; }) &&
         std::ranges::all_of(pattern.children, joins_like_substitution);
}

Builder::Expressions conjuncts_of(const Builder::Expressions& conditions) {
  Builder::Expressions all;
  for (const Expression& condition : conditions)
    std::ranges::move(sparql::conjuncts(condition), std::back_inserter(all));
  return all;
}

// With an empty first child, for the keys to take its place.
Pattern as_question(Pattern pattern) {
  pattern.children.front() = {};
  return pattern;
}

}  // namespace

bool is_static(Pattern pattern) {
  bool reads_window = false;
  sparql::walk(pattern, {.pattern = [&](const Pattern& part) {
                 reads_window |= patterns::window_graph_of(part).has_value();
               }});
  return !reads_window && !reads_time(std::move(pattern));
}

Slots read_by(Expression expression, const Slots& scope) {
  bool makes_node = false;
  sparql::walk(expression,
               {.expression = [&](const Expression& node) { makes_node |= calls(node, Function::kBnode); }});
  return makes_node ? united(scope, sparql::mentioned(expression)) : sparql::mentioned(expression);
}

Relation Planner::plan(const Pattern& pattern, const Slots& needed) {
  if (is_static(pattern)) return join_evaluated(builder_.unit(), pattern, needed);
  switch (pattern.op) {
    case Op::kLeftJoin: return plan_optional(pattern, needed);
    case Op::kMinus: return plan_minus(pattern, needed);
    case Op::kSelect: return plan_select(pattern.select.front(), false);
    case Op::kUnion: {
      std::vector<Relation> branches(pattern.children.size());
      std::ranges::transform(pattern.children, branches.begin(),
                             [&](const Pattern& child) { return plan(child, needed); });
      return builder_.unite(branches, needed);
    }
    case Op::kExtend: {
      const Pattern& child = pattern.children.front();
      if (!sparql::contains(needed, pattern.slots.front())) return plan(child, needed);
      const Slots scope = sparql::in_scope(child);
      const Expression& expression = pattern.expressions.front();
      return extend(plan(child, united(needed, read_by(expression, scope))), pattern.slots.front(),
                    expression, scope);
    }
    default: return plan_conjunction(*this, pattern, needed);
  }
}

Relation Planner::plan_optional(const Pattern& pattern, const Slots& needed) {
  const Pattern question = as_question(pattern);
  const Relation left = plan(pattern.children.front(), united(needed, sparql::mentioned(question)));
  if (is_static(question) || !std::ranges::all_of(pattern.expressions, is_plain))
    return ask(left, question, needed, "the filter of this OPTIONAL has EXISTS, NOW or BNODE");
  const Slots read = sparql::mentioned(sparql::make_filter({}, pattern.expressions));
  const Relation right = plan(pattern.children.back(), united(united(needed, read), left.slots()));
  return builder_.optional(left, right, conjuncts_of(pattern.expressions), needed);
}

Relation Planner::plan_minus(const Pattern& pattern, const Slots& needed) {
  const Pattern& removed = pattern.children.back();
  const Slots kept = united(needed, sparql::in_scope(removed));
  const Relation left = plan(pattern.children.front(), kept);
  if (is_static(removed)) return builder_.look_up(left, as_question(pattern), needed);
  return builder_.minus(builder_.narrow(left, kept), plan(removed, left.slots()));
}

Relation Planner::join_evaluated(const Relation& input, Pattern pattern, const Slots& needed,
                                 std::string reason) {
  return ask(input, {.op = Op::kJoin, .children = {{}, std::move(pattern)}}, needed, std::move(reason));
}

Relation Planner::ask(const Relation& input, Pattern question, const Slots& needed, std::string reason) {
  if (is_static(question)) return builder_.look_up(input, question, needed);
  std::map<std::size_t, Relation> graphs;
  sparql::walk(question, {.pattern = [&](const Pattern& part) {
                 const std::optional<std::size_t> graph = patterns::window_graph_of(part);
                 if (!graph) return;
                 std::vector<sparql::TriplePattern> wanted = part.children.front().triples;
                 for (sparql::TriplePattern& triple : wanted) {
                   if (triple.path) triple = {{0}, {1}, {2}};
                 }
                 graphs[*graph] = scans_.triples_of(*graph, wanted);
               }});
  const Slots kept = united(needed, sparql::mentioned(question));
  return builder_.reevaluate(builder_.narrow(input, kept), question, needed, graphs, std::move(reason));
}

Relation Planner::filter(Relation input, Expression condition, const Slots& scope) {
  lower(input, condition, scope);
  return builder_.filter(input, condition);
}

Relation Planner::extend(Relation input, Slot slot, Expression expression, const Slots& scope) {
  lower(input, expression, scope);
  return builder_.extend(input, slot, expression);
}

void Planner::lower(Relation& input, Expression& expression, const Slots& scope) {
  for (Expression& argument : expression.arguments) lower(input, argument, scope);
  const bool is_exists = expression.op == Expression::Op::kExists;
  if (!is_exists && !calls(expression, Function::kNow) && !calls(expression, Function::kBnode)) return;
  const Slot slot = builder_.new_slot();
  if (calls(expression, Function::kBnode)) {
    input = with_solution_node(input, slot, scope);
    if (expression.arguments.empty()) {
      const Value own = builder_.terms().string(fmt::format("\x01{}", ++blank_nodes_));
      expression.arguments.push_back(sparql::make_constant(own));
    }
    expression.arguments.push_back(sparql::make_variable(slot));
    return;
  }
  input = is_exists ? with_exists(input, expression, slot)
                    : builder_.join(input, builder_.clock(slot), {}, united(input.slots(), {slot}));
  expression = sparql::make_variable(slot);
}

Relation Planner::with_exists(const Relation& input, const Expression& exists, Slot flag) {
  const Pattern& whole = exists.pattern.front();
  if (!is_static(whole)) {
    if (sparql::common(sparql::mentioned(whole), input.slots()).empty())
      return builder_.exists(input, plan(whole, {}), {}, flag);
    const bool has_conditions = whole.op == Op::kFilter && std::ranges::all_of(whole.expressions, is_plain);
    const Pattern& body = has_conditions ? whole.children.front() : whole;
    const Builder::Expressions conditions =
        has_conditions ? conjuncts_of(whole.expressions) : Builder::Expressions();
    const Slots read = united(input.slots(), sparql::mentioned(sparql::make_filter({}, conditions)));
    if (joins_like_substitution(body)) return builder_.exists(input, plan(body, read), conditions, flag);
  }
  const Pattern question{.op = Op::kExtend, .children = {{}}, .expressions = {exists}, .slots = {flag}};
  return ask(input, question, united(input.slots(), {flag}),
             "this EXISTS passes values into more than triples, UNION and filters");
}

// It is named by the solution, so it is the same node whenever the solution is there, also after a restart.
Relation Planner::with_solution_node(const Relation& input, Slot slot, const Slots& scope) {
  std::vector<Cell> cells;
  for (const Slot each : scope) cells.push_back(input.cell_of({each}));
  return builder_.extend(input, slot, [cells, &terms = builder_.terms()](const Value* row) {
    std::string text;
    for (const Cell& cell : cells)
      text += (cell.in(row).is_bound() ? terms.to_ntriples(cell.in(row)) : "") + "\n";
    return terms.blank(fmt::format("solution{:016x}", XXH3_64bits(text.data(), text.size())));
  });
}

}  // namespace semcep::reasoning
