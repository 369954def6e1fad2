#include "tests/twin/conditions.h"

#include <algorithm>
#include <iterator>
#include <stdexcept>

namespace semcep::twin {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t kMostSolutions = 500;

Solutions join(const Solutions& lefts, const Solutions& rights) {
  Solutions joined;
  for (const Solution& left : lefts) {
    for (const Solution& right : rights) {
      Solution both = left;
      const auto agrees = [&](const auto& binding) {
        return both.insert(binding).first->second == binding.second;
      };
      if (std::ranges::all_of(right, agrees)) joined.push_back(both);
    }
  }
  if (joined.size() > kMostSolutions) throw TooLarge();
  return joined;
}

// An unbound value is also SPARQL's error.
Value operate(const std::string& op, const Value& left, const Value& right) {
  if (op == "&&" && (left == Value(false) || right == Value(false))) return false;
  if (op == "||" && (left == Value(true) || right == Value(true))) return true;
  if (!is_bound(left) || !is_bound(right)) return {};
  if (op == "&&" || op == "||") return left;
  if (op == "=") return left == right;
  if (op == "!=") return left != right;
  if (op == "<") return left < right;
  if (op == "<=") return left <= right;
  if (op == ">") return left > right;
  if (op == ">=") return left >= right;
  if (op == "+") return std::get<double>(left) + std::get<double>(right);
  throw std::logic_error("unknown operator " + op);
}

Value aggregate(const std::string& name, const std::vector<Value>& values) {
  const auto count = static_cast<double>(values.size());
  if (name == "COUNT") return count;
  if (values.empty()) return {};
  if (name == "FIRST") return values.front();
  if (name == "LAST") return values.back();
  if (name == "MIN") return std::ranges::min(values);
  if (name == "MAX") return std::ranges::max(values);
  double sum = 0;
  for (const Value& value : values) sum += std::get<double>(value);
  if (name == "SUM") return sum;
  if (name == "AVG") return sum / count;
  throw std::logic_error("unknown function " + name);
}

bool needs_previous(const Expression& expression) {
  return std::ranges::any_of(parts_of(expression), [](const Expression* part) {
    return part->kind == Kind::kFunction && part->name == "PREV" && part->operands.size() == 1;
  });
}

}  // namespace

Solutions Conditions::solve(bool finished) const {
  Solutions solutions = {{}};
  for (const Pick& pick : picks_) solutions = join(solutions, solve_block(pick));
  for (const Pick& pick : picks_) {
    for (const Expression& filter : event_.steps[pick.step].block.filters) {
      if (!finished && waits(filter, pick)) continue;
      std::erase_if(solutions, [&](const Solution& solution) { return !holds(filter, pick, solution); });
    }
  }
  return solutions;
}

bool Conditions::vetoes(const Pick& stand_in, const Solution& solution) const {
  return std::ranges::any_of(join({solution}, solve_block(stand_in)), [&](const Solution& both) {
    return std::ranges::all_of(event_.steps[stand_in.step].block.filters,
                               [&](const Expression& filter) { return holds(filter, stand_in, both); });
  });
}

Solutions Conditions::solve_block(const Pick& pick) const {
  const Block& block = event_.steps[pick.step].block;
  const Solutions optional = solve_triples(block.optional, pick);
  Solutions alternatives(block.alternatives.empty() ? 1 : 0);
  for (const TriplePattern& triple : block.alternatives) {
    std::ranges::copy(solve_triples({triple}, pick), std::back_inserter(alternatives));
  }
  Solutions solutions;
  for (const Solution& solution : join(solve_triples(block.triples, pick), alternatives)) {
    const Solutions extended = join({solution}, optional);
    solutions.insert(solutions.end(), extended.begin(), extended.end());
    if (extended.empty()) solutions.push_back(solution);
  }
  return solutions;
}

// No variable occurs twice in one triple.
Solutions Conditions::solve_triples(const std::vector<TriplePattern>& triples, const Pick& pick) const {
  Solutions solutions = {{}};
  for (const TriplePattern& triple : triples) {
    std::vector<Fact> facts = knowledge_;
    for (std::size_t i = 0; i < triple.size(); ++i) {
      if (triple[i].kind == Kind::kVariable) continue;
      const Value wanted = evaluate(triple[i], {.at_hand = &pick});
      std::erase_if(facts, [&](const Fact& fact) { return fact[i] != wanted; });
    }
    Solutions found;
    for (const Fact& fact : facts) {
      Solution& solution = found.emplace_back();
      for (std::size_t i = 0; i < triple.size(); ++i) {
        if (triple[i].kind == Kind::kVariable) solution[key_of(triple[i].name, pick)] = fact[i];
      }
    }
    solutions = join(solutions, found);
  }
  return solutions;
}

// A filter waits for an alias or a variable that no step has brought yet, while one still can.
bool Conditions::waits(const Expression& filter, const Pick& pick) const {
  return std::ranges::any_of(parts_of(filter), [&](const Expression* part) {
    bool can_come = false;
    for (std::size_t index = 0; index <= pick.step; ++index) {
      const Step& step = event_.steps[index];
      const bool brings = part->kind == Kind::kVariable
                              ? binds(step.block, part->name)
                              : part->kind == Kind::kAttribute && part->name == step.alias;
      if (!brings || step.negated) continue;
      if (std::ranges::count(picks_, index, &Pick::step) > 0) return false;
      can_come = can_come || can_still_come(event_, picks_, index);
    }
    return can_come;
  });
}

bool Conditions::holds(const Expression& filter, const Pick& pick, const Solution& solution) const {
  if (filter.kind == Kind::kOperator && filter.name == "&&") {
    return holds(filter.operands[0], pick, solution) && holds(filter.operands[1], pick, solution);
  }
  const Scope scope{.at_hand = &pick, .solution = &solution};
  if (needs_previous(filter) && picks_of(event_.steps[pick.step].alias, scope).size() == 1) return true;
  return evaluate(filter, scope) == Value(true);
}

Value Conditions::value_of(const Expression& expression, const Solutions& solutions) const {
  return evaluate(expression, {.solutions = &solutions});
}

Value Conditions::evaluate(const Expression& expression, const Scope& scope) const {
  switch (expression.kind) {
    case Kind::kConstant: return expression.constant;
    case Kind::kVariable: {
      const auto binding = scope.solution->find(key_of(expression.name, *scope.at_hand));
      return binding == scope.solution->end() ? Value() : binding->second;
    }
    case Kind::kAlias:
    case Kind::kAttribute: {
      const Picks picks = picks_of(expression.name, scope);
      return picks.empty() ? Value() : picks.back().event->attribute(expression.attribute);
    }
    case Kind::kOperator:
      return operate(expression.name, evaluate(expression.operands[0], scope),
                     evaluate(expression.operands[1], scope));
    case Kind::kFunction: return call(expression, scope);
  }
  return {};
}

Value Conditions::call(const Expression& function, const Scope& scope) const {
  const Expression& argument = function.operands.front();
  if (function.name == "BOUND") return is_bound(evaluate(argument, scope));
  if (function.name == "!") return operate("=", evaluate(argument, scope), false);
  if (function.name == "EXISTS") {
    const TriplePattern triple = {argument, function.operands[1], function.operands[2]};
    return !join({*scope.solution}, solve_triples({triple}, *scope.at_hand)).empty();
  }
  if (function.name == "COALESCE") {
    for (const Expression& operand : function.operands) {
      if (Value value = evaluate(operand, scope); is_bound(value)) return value;
    }
    return {};
  }
  if (argument.kind == Kind::kVariable) {
    const std::set<Value> distinct = values_of(argument.name, *scope.solutions);
    return aggregate(function.name, {distinct.begin(), distinct.end()});
  }
  std::vector<Value> values;
  for (const Pick& pick : picks_of(argument.name, scope))
    values.push_back(pick.event->attribute(argument.attribute));
  if (function.name != "PREV") return aggregate(function.name, values);
  return values.size() > 1 ? values[values.size() - 2] : evaluate(function.operands.at(1), scope);
}

// In a step's own block, its events end with the one at hand.
Picks Conditions::picks_of(const std::string& alias, const Scope& scope) const {
  const bool own = scope.at_hand != nullptr && event_.steps[scope.at_hand->step].alias == alias;
  Picks picks;
  for (const Pick& pick : picks_) {
    if (event_.steps[pick.step].alias == alias && (!own || pick.rank < scope.at_hand->rank))
      picks.push_back(pick);
  }
  if (own) picks.push_back(*scope.at_hand);
  return picks;
}

std::string Conditions::key_of(const std::string& variable, const Pick& pick) const {
  return is_fresh(event_.steps[pick.step], variable) ? variable + "#" + std::to_string(pick.rank) : variable;
}

std::set<Value> values_of(const std::string& variable, const Solutions& solutions) {
  std::set<Value> values;
  for (const Solution& solution : solutions) {
    for (const auto& [key, value] : solution) {
      if (key == variable || key.starts_with(variable + "#")) values.insert(value);
    }
  }
  return values;
}

}  // namespace semcep::twin
