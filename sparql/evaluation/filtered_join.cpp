#include "sparql/evaluation/filtered_join.h"

#include <algorithm>
#include <utility>

#include "sparql/evaluation/expressions.h"
#include "sparql/functions/call.h"
#include "sparql/operators.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::Table;
using model::Value;

// How many candidate rows of a product are held before they are filtered.
constexpr std::size_t kChunkRows = 1 << 16;

// A condition `inner = outer`, of which only `inner` reads the pattern's variables, and it nothing else.
struct Equation {
  Expression inner;
  Expression outer;
};

bool is_repeatable(const Expression& expression) {
  if (expression.op == Expression::Op::kCall && differs_each_time(expression.function)) return false;
  return expression.op != Expression::Op::kExists && std::ranges::all_of(expression.arguments, is_repeatable);
}

std::vector<Equation> equations(const Context& context, const Pattern& pattern,
                                std::span<const Expression> conditions) {
  const Slots visible = without(in_scope(pattern), context.fixed);
  std::vector<Equation> found;
  for (const Expression& condition : conditions) {
    for (const Expression& test : conjuncts(condition)) {
      if (test.op != Expression::Op::kCall || !is_repeatable(test) ||
          (test.function != Function::kEqual && test.function != Function::kSameTerm)) {
        continue;
      }
      for (const std::size_t side : {0, 1}) {
        const Slots inner = mentioned(test.arguments[side]);
        if (!inner.empty() && without(inner, visible).empty() &&
            common(mentioned(test.arguments[1 - side]), visible).empty())
          found.push_back({test.arguments[side], test.arguments[1 - side]});
      }
    }
  }
  return found;
}

// Nothing else is `=` to an IRI, a blank node or a string, so a variable that must equal one can be bound
// beforehand, provided that the pattern would bind it anyway.
void bind_early(const Context& context, const Pattern& pattern, const Equation& equation, Table& rows) {
  if (equation.inner.op != Expression::Op::kVariable || !contains(always_bound(pattern), equation.inner.slot))
    return;
  const Column values = values_of(context, equation.outer, rows);
  keep_rows(rows, [&](std::size_t row) {
    const Value value = values[row];
    if (!value.is_interned() || value.kind() == Kind::kLiteral) return value.is_bound();
    return unify(rows[row][equation.inner.slot], value);
  });
}

// For each row, one hash of its values on one side of all equations.
Column hashes_of(const Context& context, std::span<const Equation> equations, Expression Equation::*side,
                 const Table& rows) {
  Column hashes(rows.size(), Value::integer(0));
  for (const Equation& equation : equations) {
    const Column values = values_of(context, equation.*side, rows);
    for (std::size_t row = 0; row < rows.size(); ++row)
      hashes[row] =
          tag_value(model::mix(hashes[row].as_integer(), hash_by_value(values[row], context.terms)));
  }
  return hashes;
}

// For `input` that binds nothing that the pattern mentions.
Table solve_unconnected(const Context& context, const Pattern& pattern,
                        std::span<const Expression> conditions, std::span<const Equation> equations,
                        const Table& input) {
  const Table solutions = solve(context, pattern, Table(input.width(), 1));
  const Column inner = hashes_of(context, equations, &Equation::inner, solutions);
  const Column outer = hashes_of(context, equations, &Equation::outer, input);
  RowIndex index(1);
  for (std::size_t row = 0; row < solutions.size(); ++row) index.add({&inner[row], 1}, row);

  Table result(input.width());
  Table candidates(input.width());
  for (std::size_t row = 0; row < input.size(); ++row) {
    for (const std::size_t partner : index.find({&outer[row], 1}))
      add_merged(candidates, input[row], solutions[partner]);
    if (candidates.size() < kChunkRows && row + 1 < input.size()) continue;
    filter_rows(context, conditions, candidates);
    append(result, std::exchange(candidates, Table(input.width())));
  }
  return result;
}

}  // namespace

Table solve_filtered(const Context& context, const Pattern& pattern, std::span<const Expression> conditions,
                     Table input) {
  const std::vector<Equation> found = equations(context, pattern, conditions);
  for (const Equation& equation : found) bind_early(context, pattern, equation, input);

  const Slots slots = mentioned(pattern);
  Table unconnected(input.width());
  if (input.size() > 1) {
    keep_rows(input, [&](std::size_t row) {
      const bool connected =
          std::ranges::any_of(slots, [&](Slot slot) { return input[row][slot].is_bound(); });
      if (!connected) unconnected.add_row(input[row]);
      return connected;
    });
  }
  Table result = solve(context, pattern, std::move(input));
  filter_rows(context, conditions, result);
  if (!unconnected.empty())
    append(result, solve_unconnected(context, pattern, conditions, found, unconnected));
  return result;
}

}  // namespace semcep::sparql
