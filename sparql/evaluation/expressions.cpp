#include "sparql/evaluation/expressions.h"

#include <algorithm>

#include "sparql/compiled_expression.h"
#include "sparql/functions/call.h"
#include "sparql/operators.h"

namespace semcep::sparql {
namespace {

using model::Table;
using model::Value;

// 18.6: what a row binds is substituted into the pattern, and what it does not stays a variable.
Column exists(const Context& context, const Pattern& pattern, const Table& rows) {
  const Slots slots = mentioned(pattern);
  const Keys keys(context, rows, slots);
  std::vector<bool> found(keys.distinct.size());
  for (const Shape& shape : shapes_of(keys.distinct, without(slots, context.fixed))) {
    Context inner = context;
    inner.fixed = united(context.fixed, shape.bound);
    const Table solutions = solve(inner, pattern, picked(keys.distinct, shape.rows));
    for (std::size_t row = 0; row < solutions.size(); ++row)
      found[solutions[row][context.tag].as_integer()] = true;
  }
  Column column(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    column[row] = Value::boolean(found[keys.tagged[row][context.tag].as_integer()]);
  return column;
}

// Evaluates expressions on one table. What CompiledExpression cannot do goes in extra slots beforehand.
class TableEvaluator {
 public:
  TableEvaluator(const Context& context, const Table& rows) : context_(context), rows_(rows) {}

  Column evaluate(Expression expression) {
    extras_.clear();
    lower(expression);
    const CompiledExpression compiled(expression, context_.terms);
    Column results(rows_.size());
    std::vector<Value> longer(rows_.width() + extras_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (!extras_.empty()) {
        auto cell = std::ranges::copy(rows_[row], longer.begin()).out;
        for (const Column& extra : extras_) *cell++ = extra[row];
      }
      results[row] = compiled.evaluate(extras_.empty() ? rows_[row] : longer);
    }
    return results;
  }

 private:
  void lower(Expression& expression) {
    for (Expression& argument : expression.arguments) lower(argument);
    const auto calls = [&](Function function) {
      return expression.op == Expression::Op::kCall && expression.function == function;
    };
    if (expression.op == Expression::Op::kExists) {
      expression = extra_slot(exists(context_, expression.pattern.front(), rows_));
    } else if (calls(Function::kNow)) {
      expression = make_constant(context_.now);
    } else if (calls(Function::kBnode) && !expression.arguments.empty()) {
      while (solution_nodes_.size() < rows_.size()) solution_nodes_.push_back(fresh_blank(context_.terms));
      expression.arguments.push_back(extra_slot(solution_nodes_));
    }
  }

  Expression extra_slot(Column column) {
    extras_.push_back(std::move(column));
    return make_variable(rows_.width() + extras_.size() - 1);
  }

  const Context& context_;
  const Table& rows_;
  std::vector<Column> extras_;
  Column solution_nodes_;
};

}  // namespace

Column values_of(const Context& context, const Expression& expression, const Table& rows) {
  return TableEvaluator(context, rows).evaluate(expression);
}

void filter_rows(const Context& context, std::span<const Expression> conditions, Table& rows) {
  for (const bool asks_graph : {false, true}) {
    for (const Expression& condition : conditions) {
      for (const Expression& conjunct : conjuncts(condition)) {
        if (rows.empty() || has_exists(conjunct) != asks_graph) continue;
        const Column truths = values_of(context, conjunct, rows);
        keep_rows(rows, [&](std::size_t row) {
          return effective_boolean(truths[row], context.terms).value_or(false);
        });
      }
    }
  }
}

void extend_rows(const Context& context, std::span<const Assignment> assignments, Table& rows) {
  TableEvaluator evaluator(context, rows);
  std::vector<bool> clashes(rows.size());
  for (const Assignment& assignment : assignments) {
    if (!assignment.expression) continue;
    const bool is_parameter = contains(context.parameters, assignment.slot);
    const Column values = evaluator.evaluate(*assignment.expression);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Value& cell = rows[row][assignment.slot];
      if (values[row].is_bound() && (is_parameter ? cell != values[row] : !unify(cell, values[row])))
        clashes[row] = true;
    }
  }
  keep_rows(rows, [&](std::size_t row) { return !clashes[row]; });
}

}  // namespace semcep::sparql
