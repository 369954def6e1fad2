#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/functions/extensions.h"
#include "sparql/functions/tracking.h"
#include "sparql/syntax/functions.h"
#include "sparql/syntax/translator.h"

namespace semcep::sparql::syntax {
namespace {

Function operator_of(std::string_view symbol, bool is_prefix) {
  return std::ranges::find_if(functions(),
                              [&](const FunctionSyntax& each) {
                                return each.name == symbol &&
                                       (each.notation == Notation::kPrefix) == is_prefix;
                              })
      ->function;
}

// Unlike a braced list, this does not copy the operand.
std::vector<Expression> only(Expression operand) {
  std::vector<Expression> operands;
  operands.push_back(std::move(operand));
  return operands;
}

bool is_extension(Aggregate aggregate) {
  return aggregate == Aggregate::kFirst || aggregate == Aggregate::kLast;
}

void check_arity(const Tree& call, std::string_view name, std::size_t given, std::size_t min,
                 std::size_t max) {
  if (given >= min && given <= max) return;
  const std::string wanted =
      min == max ? model::counted(max, "argument") : fmt::format("{} or {} arguments", min, max);
  fail(call.span, fmt::format("{} takes {}, not {}", name, wanted, given));
}

Expression checked_call(const FunctionSyntax& function, const Tree& call, std::vector<Expression> arguments) {
  check_arity(call, function.name, arguments.size(), function.min_arguments, function.max_arguments);
  if (function.function == Function::kBound && arguments.front().op != Expression::Op::kVariable) {
    fail(arguments.front().span, "BOUND takes a variable");
  }
  return make_call(function.function, std::move(arguments));
}

[[noreturn]] void unknown_function(const Tree& name, std::string_view local_name) {
  std::vector<std::string> known;
  for (const AggregateSyntax& each : aggregates()) known.emplace_back(each.name);
  for (const FunctionSyntax& each : functions()) {
    if (each.notation >= Notation::kKeyword) known.emplace_back(each.name);
  }
  std::string hint;
  if (model::equal_ignoring_case(local_name, "NOT")) {
    hint = "negation is written '!'";
  } else if (const auto near = model::closest_name(local_name, known)) {
    const auto function = std::ranges::find(functions(), *near, &FunctionSyntax::name);
    const bool is_math = function != functions().end() && function->notation == Notation::kMath;
    hint = is_math ? fmt::format("did you mean math:{}, with PREFIX math: <{}>?", *near, model::iri::kMath)
                   : fmt::format("did you mean {}?", *near);
  }
  fail(name.span, fmt::format("there is no function '{}'", model::printable(name.text)), hint);
}

}  // namespace

std::vector<Expression> Translator::expressions(std::span<const Tree> trees) {
  std::vector<Expression> list;
  list.reserve(trees.size());
  for (const Tree& tree : trees) list.push_back(expression(tree));
  return list;
}

Expression Translator::expression(const Tree& tree) {
  Expression result = unlocated_expression(tree);
  result.span = tree.span;
  return result;
}

Expression Translator::unlocated_expression(const Tree& tree) {
  switch (tree.kind) {
    case Kind::kOr: return make_call(Function::kOr, expressions(tree.children));
    case Kind::kAnd: return make_call(Function::kAnd, expressions(tree.children));
    case Kind::kBinary: return binary(tree);
    case Kind::kUnary:
      return make_call(operator_of(tree.children.front().text, true), only(expression(tree.children.back())));
    case Kind::kQuoted: return quoted_expression(tree);
    case Kind::kExists: return exists(tree);
    case Kind::kNotExists: return make_call(Function::kNot, only(exists(tree)));
    case Kind::kCall: return tree.children.front().kind == Kind::kName ? keyword_call(tree) : iri_call(tree);
    case Kind::kDistinct: fail(tree.span, "only an aggregate takes DISTINCT");
    case Kind::kStar: fail(tree.span, "only COUNT takes '*', and then nothing else");
    case Kind::kSeparator: fail(tree.span, "only GROUP_CONCAT takes a SEPARATOR");
    default: {
      const Node node = term(tree);
      return node.is_variable() ? make_variable(node.slot) : make_constant(node.constant);
    }
  }
}

Expression Translator::binary(const Tree& tree) {
  const auto deeper = chain_of(tree.children.size() / 2, tree);
  Expression left = expression(tree.children.front());
  if (const Tree& list = tree.children.back(); list.kind == Kind::kIn || list.kind == Kind::kNotIn) {
    std::vector<Expression> arguments = expressions(list.children);
    arguments.insert(arguments.begin(), std::move(left));
    return make_call(list.kind == Kind::kIn ? Function::kIn : Function::kNotIn, std::move(arguments));
  }
  for (std::size_t i = 1; i < tree.children.size(); i += 2) {
    std::vector<Expression> operands = only(std::move(left));
    operands.push_back(expression(tree.children[i + 1]));
    left = make_call(operator_of(tree.children[i].text, false), std::move(operands));
  }
  return left;
}

Expression Translator::exists(const Tree& tree) {
  Expression test{.op = Expression::Op::kExists, .span = tree.span};
  test.pattern.push_back(group(tree.children.front()));
  return test;
}

Expression Translator::keyword_call(const Tree& call) {
  const Tree& name = call.children.front();
  for (const auto& [aggregate, spelling] : aggregates()) {
    if (model::equal_ignoring_case(spelling, name.text) && (extended() || !is_extension(aggregate))) {
      return aggregate_call(aggregate, call);
    }
  }
  const auto function = std::ranges::find_if(functions(), [&](const FunctionSyntax& each) {
    return each.notation == Notation::kKeyword && model::equal_ignoring_case(each.name, name.text) &&
           (extended() || each.function != Function::kPrev);
  });
  if (function == functions().end() && extended() && is_tracking_function(name.text)) {
    if (!tracking_function_takes(name.text, call.children.back().children.size()))
      throw model::SyntaxError(
          {call.span, "this is a wrong number of arguments", "see 'Boxes and tracks' in the manual"});
    return make_extension(name.text, expressions(call.children.back().children), context_.terms);
  }
  if (function == functions().end()) unknown_function(name, name.text);
  Expression result = checked_call(*function, call, expressions(call.children.back().children));
  if (result.function == Function::kIri && !context_.prologue.base.empty()) {
    result.constant = context_.terms.iri(context_.prologue.base);
  }
  return result;
}

Expression Translator::iri_call(const Tree& call) {
  const Tree& name = call.children.front();
  const std::string iri = iri_text(name);
  if (iri.starts_with(model::iri::kMath)) {
    const std::string_view local_name = std::string_view(iri).substr(model::iri::kMath.size());
    const auto function = std::ranges::find_if(functions(), [&](const FunctionSyntax& each) {
      return each.notation == Notation::kMath && each.name == local_name;
    });
    if (function == functions().end()) unknown_function(name, local_name);
    return checked_call(*function, call, expressions(call.children.back().children));
  }
  Expression result{.op = Expression::Op::kCall, .constant = context_.terms.iri(iri)};
  if (iri.starts_with(model::xsd::kPrefix)) {
    result.function = Function::kCast;
    result.arguments = expressions(call.children.back().children);
    check_arity(call, "a cast", result.arguments.size(), 1, 1);
  } else {
    // It may be another system's aggregate.
    result.function = Function::kUnknown;
    result.distinct = call.children.back().find(Kind::kDistinct) != nullptr;
    result.arguments = expressions(std::span(call.children.back().children).subspan(result.distinct ? 1 : 0));
  }
  return result;
}

Expression Translator::aggregate_call(Aggregate aggregate, const Tree& call) {
  const std::string& name = call.children.front().text;
  if (!aggregates_allowed_ && (!extended() || windowed_ != nullptr)) {
    fail(call.span, fmt::format("the aggregate {} cannot stand here", name),
         "aggregates belong in SELECT, HAVING and ORDER BY, and not inside one another");
  }
  const Scoped inside(aggregates_allowed_, false);
  Expression result{.op = Expression::Op::kAggregate, .aggregate = aggregate};
  std::span<const Tree> arguments = call.children.back().children;
  result.distinct = call.children.back().find(Kind::kDistinct) != nullptr;
  if (result.distinct) arguments = arguments.subspan(1);
  if (aggregate == Aggregate::kGroupConcat) {
    const Tree* separator = call.children.back().find(Kind::kSeparator);
    result.constant = context_.terms.string(separator != nullptr ? separator->children.front().text : " ");
    if (separator != nullptr) arguments = arguments.first(arguments.size() - 1);
  }
  if (aggregate == Aggregate::kCount && arguments.size() == 1 && arguments.front().kind == Kind::kStar)
    return result;
  result.arguments = expressions(arguments);
  check_arity(call, name, arguments.size(), 1, 1);
  return result;
}

}  // namespace semcep::sparql::syntax
