#include "planner/unfolding/expressions.h"

#include <algorithm>

#include <fmt/format.h>

#include "sparql/analysis.h"
#include "sparql/printer.h"

namespace semcep::planner::unfolding {
namespace {

using sparql::Function;
using Op = Expression::Op;

bool is_call_among(const Expression& expression, std::initializer_list<Function> functions) {
  return expression.op == Op::kCall && std::ranges::count(functions, expression.function) > 0;
}

Expression connected(Function connective, std::vector<Expression> operands) {
  const bool neutral = connective == Function::kAnd;
  if (std::ranges::any_of(operands, [&](const Expression& each) { return is_truth(each, !neutral); }))
    return truth(!neutral);
  std::erase_if(operands, [&](const Expression& each) { return is_truth(each, neutral); });
  if (operands.empty()) return truth(neutral);
  if (operands.size() == 1) return std::move(operands.front());
  return sparql::make_call(connective, std::move(operands));
}

bool is_definite(const Expression& expression) {
  if (is_call_among(expression, {Function::kAnd, Function::kOr, Function::kNot}))
    return std::ranges::all_of(expression.arguments, is_definite);
  return expression.op == Op::kExists || is_call(expression, Function::kBound) ||
         expression.constant.kind() == model::Kind::kBoolean;
}

}  // namespace

void substitute(Node& node, const Substitution& substitution) {
  if (node.is_variable()) node = substitution(node.slot);
}

void substitute(TriplePattern& triple, const Substitution& substitution) {
  for (Node* node : nodes_of(triple)) substitute(*node, substitution);
}

void substitute(Expression& expression, const Substitution& substitution) {
  const auto in_pattern = [&](Pattern& pattern) {
    for (TriplePattern& triple : pattern.triples) substitute(triple, substitution);
  };
  const auto in_expression = [&](Expression& part) {
    if (part.op == Op::kVariable) part = expression_of(substitution(part.slot));
  };
  sparql::walk(expression, {in_pattern, in_expression});
}

Expression expression_of(const Node& node) {
  return node.is_variable() ? sparql::make_variable(node.slot) : sparql::make_constant(node.constant);
}

std::optional<Node> node_of(const Expression& expression) {
  if (expression.op == Op::kVariable) return Node{.slot = expression.slot};
  if (expression.op == Op::kConstant && expression.constant.is_bound())
    return Node{.constant = expression.constant};
  return std::nullopt;
}

Expression truth(bool value) { return sparql::make_constant(model::Value::boolean(value)); }

Expression negated(Expression expression) {
  if (is_truth(expression, true) || is_truth(expression, false)) return truth(is_truth(expression, false));
  return sparql::make_call(Function::kNot, {std::move(expression)});
}

Expression same_term(const Node& left, const Node& right) {
  const auto [first, second] = std::ranges::minmax({left, right}, {}, &Node::slot);
  return sparql::make_call(Function::kSameTerm, {expression_of(first), expression_of(second)});
}

Expression not_literal(const Node& node) {
  return negated(sparql::make_call(Function::kIsLiteral, {expression_of(node)}));
}

Expression all_of(std::vector<Expression> operands) { return connected(Function::kAnd, std::move(operands)); }
Expression any_of(std::vector<Expression> operands) { return connected(Function::kOr, std::move(operands)); }

Expression definite(Expression filter) {
  if (is_definite(filter)) return filter;
  if (!is_boolean(filter))
    filter = sparql::make_call(Function::kIf, {std::move(filter), truth(true), truth(false)});
  return sparql::make_call(Function::kCoalesce, {std::move(filter), truth(false)});
}

bool is_call(const Expression& expression, Function function) {
  return is_call_among(expression, {function});
}

bool is_truth(const Expression& expression, bool value) {
  return expression.op == Op::kConstant && expression.constant == model::Value::boolean(value);
}

bool fixes_slot(const Expression& filter) {
  return is_call(filter, Function::kSameTerm) && filter.arguments[0].op == Op::kVariable &&
         filter.arguments[1].op == Op::kConstant;
}

bool is_boolean(const Expression& expression) {
  using enum Function;
  return is_definite(expression) ||
         is_call_among(expression,
                       {kOr, kAnd, kNot, kEqual, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual,
                        kIn, kNotIn, kSameTerm, kIsIri, kIsBlank, kIsLiteral, kIsNumeric});
}

bool is_strict(const Expression& call) {
  using enum Function;
  return !is_call_among(call, {kOr, kAnd, kIn, kNotIn, kBound, kIf, kCoalesce});
}

bool needs(const Expression& expression, Slot slot) {
  if (expression.op != Op::kCall) return expression.op == Op::kVariable && expression.slot == slot;
  const auto does = [slot](const Expression& argument) { return needs(argument, slot); };
  if (is_call_among(expression, {Function::kAnd, Function::kOr}))
    return std::ranges::all_of(expression.arguments, does);
  if (is_call_among(expression, {Function::kIn, Function::kNotIn}))
    return expression.arguments.size() > 1 && does(expression.arguments.front());
  return is_strict(expression) && std::ranges::any_of(expression.arguments, does);
}

bool reads_columns_alone(const Expression& expression, const Context& context) {
  const sparql::Slots slots = sparql::mentioned(expression);
  return !sparql::has_exists(expression) && (slots.empty() || slots.back() < context.columns());
}

std::size_t size_of(const Expression& expression) {
  std::size_t size = 1;
  for (const Expression& argument : expression.arguments) size += size_of(argument);
  return size;
}

std::string identity_of(const Pattern& pattern, const Context& context) {
  return sparql::to_sparql(pattern, {context.terms, [](Slot slot) { return fmt::format("?v{}", slot); }});
}

bool same(const Expression& left, const Expression& right, const Context& context) {
  if (left.op != right.op) return false;
  if (left.op == Op::kVariable) return left.slot == right.slot;
  if (left.op == Op::kExists)
    return identity_of(left.pattern.front(), context) == identity_of(right.pattern.front(), context);
  const auto agree = [&](const Expression& one, const Expression& other) {
    return same(one, other, context);
  };
  return left.constant == right.constant && left.function == right.function &&
         std::ranges::equal(left.arguments, right.arguments, agree);
}

bool contains(const std::vector<Expression>& list, const Expression& wanted, const Context& context) {
  return std::ranges::any_of(list, [&](const Expression& each) { return same(each, wanted, context); });
}

}  // namespace semcep::planner::unfolding
