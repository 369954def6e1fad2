#include "planner/unfolding/simplify.h"

#include <algorithm>

#include "sparql/compiled_expression.h"
#include "sparql/operators.h"

namespace semcep::planner::unfolding {
namespace {

using sparql::Function;

bool is_constant(const Expression& expression) { return expression.op == Expression::Op::kConstant; }
bool is_error(const Expression& expression) {
  return is_constant(expression) && !expression.constant.is_bound();
}

class Simplifier {
 public:
  Simplifier(const Conjunction& known, const Context& context) : known_(known), context_(context) {}

  [[nodiscard]] Expression simplified(Expression call) const {
    if (call.op != Expression::Op::kCall) return call;
    if (call.function == Function::kBnode) throw Obstacle("it makes blank nodes");
    for (Expression& argument : call.arguments) argument = simplified(std::move(argument));
    if (call.function == Function::kBound) return boundness(std::move(call));
    if (is_strict(call) && std::ranges::any_of(call.arguments, is_error)) return sparql::make_constant({});
    if (std::ranges::all_of(call.arguments, is_constant))
      return sparql::make_constant(sparql::CompiledExpression(call, context_.terms).evaluate({}));
    switch (call.function) {
      case Function::kAnd:
      case Function::kOr: return connective(std::move(call));
      case Function::kSameTerm:
      case Function::kEqual:
      case Function::kNotEqual: return comparison(std::move(call));
      case Function::kIsLiteral: {
        const std::optional<bool> answer = is_literal(call.arguments.front());
        return answer ? truth(*answer) : call;
      }
      default: return call;
    }
  }

 private:
  [[nodiscard]] bool is_bound(const Expression& expression) const {
    const std::optional<Node> node = node_of(expression);
    return node && (!context_.is_attribute(*node) || sparql::contains(known_.required, node->slot));
  }

  [[nodiscard]] std::optional<bool> is_literal(const Expression& expression) const {
    if (!is_bound(expression)) return std::nullopt;
    const Node node = *node_of(expression);
    const auto has_subject = [&](const TriplePattern& triple) {
      return !triple.path && same(triple.subject, node);
    };
    if (std::ranges::any_of(known_.triples, has_subject)) return false;
    return context_.is_literal(node);
  }

  // BOUND takes a variable alone, in whose place there may now be anything.
  [[nodiscard]] Expression boundness(Expression call) const {
    const Expression& argument = call.arguments.front();
    if (is_bound(argument) || is_error(argument)) return truth(is_bound(argument));
    if (argument.op == Expression::Op::kVariable) return call;
    return definite(sparql::make_call(Function::kSameTerm, {argument, argument}));
  }

  [[nodiscard]] static Expression connective(Expression call) {
    if (!std::ranges::all_of(call.arguments, is_boolean)) return call;
    return call.function == Function::kAnd ? all_of(std::move(call.arguments))
                                           : any_of(std::move(call.arguments));
  }

  [[nodiscard]] Expression comparison(Expression call) const {
    const Expression& left = call.arguments[0];
    const Expression& right = call.arguments[1];
    if (!is_bound(left) || !is_bound(right)) return call;
    if (call.function == Function::kSameTerm && same(left, right, context_)) return truth(true);
    const std::optional<bool> left_kind = is_literal(left);
    const std::optional<bool> right_kind = is_literal(right);
    const bool differ = context_.is_new(left.constant) || context_.is_new(right.constant) ||
                        (left_kind && right_kind && left_kind != right_kind);
    return differ ? truth(call.function == Function::kNotEqual) : call;
  }

  const Conjunction& known_;
  const Context& context_;
};

}  // namespace

Expression simplified(Expression expression, const Conjunction& known, const Context& context) {
  return Simplifier(known, context).simplified(std::move(expression));
}

Expression simplified_filter(Expression filter, const Conjunction& known, const Context& context) {
  if (is_call(filter, Function::kAnd) || is_call(filter, Function::kOr)) {
    for (Expression& operand : filter.arguments)
      operand = simplified_filter(std::move(operand), known, context);
    return filter.function == Function::kAnd ? all_of(std::move(filter.arguments))
                                             : any_of(std::move(filter.arguments));
  }
  filter = simplified(std::move(filter), known, context);
  if (!is_constant(filter)) return filter;
  return truth(sparql::effective_boolean(filter.constant, context.terms).value_or(false));
}

}  // namespace semcep::planner::unfolding
