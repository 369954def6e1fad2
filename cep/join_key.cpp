#include "cep/join_key.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sparql/operators.h"

namespace semcep::cep {
namespace {

using model::Kind;
using model::Value;
using patterns::Reference;
using sparql::Expression;
using sparql::Function;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kRoundingSlack = 1e-14;

// NaN for a value whose order a double cannot tell.
double magnitude(Value value) {
  if (value.is_number()) return value.to_double();
  if (value.kind() == Kind::kDateTime || value.kind() == Kind::kDuration)
    return static_cast<double>(value.as_time());
  return std::numeric_limits<double>::quiet_NaN();
}

Function mirrored(Function function) {
  if (function == Function::kLess || function == Function::kLessOrEqual) return Function::kGreater;
  if (function == Function::kGreater || function == Function::kGreaterOrEqual) return Function::kLess;
  return function;
}

// Which side alone settles the value of an expression.
struct Settled {
  bool by_path = true;
  bool by_event = true;
};

Settled settled(const Expression& expression, const Scope& scope, std::size_t step,
                const JoinKey::Columns& of_path, const JoinKey::Columns& of_event) {
  const sparql::Slots slots = sparql::mentioned(expression);
  if (slots.empty() || sparql::has_exists(expression)) return {false, false};
  Settled result;
  for (const sparql::Slot slot : slots) {
    if (const Reference* reference = scope.reference_at(slot)) {
      const bool is_of_step = std::ranges::count(reference->origins, step, &Reference::Origin::step) > 0;
      const bool is_at_hand =
          reference->kind == Reference::Kind::kAttribute || reference->kind == Reference::Kind::kTime;
      result.by_path &= !is_of_step;
      result.by_event &= is_of_step && is_at_hand;
    } else {
      result.by_path &= sparql::contains(of_path.certain, slot) || !sparql::contains(of_event.all, slot);
      result.by_event &= sparql::contains(of_event.certain, slot) || !sparql::contains(of_path.all, slot);
    }
  }
  return result;
}

}  // namespace

std::uint64_t hash_for_equality(Value value, const model::TermTable& terms) {
  const bool equals_only_itself = value.kind() == Kind::kString || value.kind() == Kind::kIri;
  return equals_only_itself ? value.hash() : sparql::hash_by_value(value, terms);
}

JoinKey::JoinKey(Scope& scope, std::size_t step, const Columns& of_path, const Columns& of_event,
                 std::span<const Expression* const> filters)
    : scope_(&scope), path_{.columns = of_path.all}, event_{.columns = of_event.all} {
  for (const sparql::Slot slot : sparql::common(of_path.certain, of_event.certain)) {
    add_comparison(Function::kSameTerm, sparql::make_variable(slot), sparql::make_variable(slot));
  }
  for (const Expression* filter : filters) {
    if (filter->op != Expression::Op::kCall || filter->arguments.size() != 2) continue;
    const Expression& first = filter->arguments[0];
    const Expression& second = filter->arguments[1];
    const Settled of_first = settled(first, scope, step, of_path, of_event);
    const Settled of_second = settled(second, scope, step, of_path, of_event);
    if (of_first.by_path && of_second.by_event) {
      add_comparison(filter->function, first, second);
    } else if (of_second.by_path && of_first.by_event) {
      add_comparison(mirrored(filter->function), second, first);
    }
  }
}

void JoinKey::add_comparison(Function function, const Expression& of_path, const Expression& of_event) {
  if (function == Function::kEqual || function == Function::kSameTerm) {
    path_.equal.push_back(scope_->compile(of_path));
    event_.equal.push_back(scope_->compile(of_event));
  } else if (mirrored(function) != function && !is_ordered()) {
    path_.ordered = scope_->compile(of_path);
    event_.ordered = scope_->compile(of_event);
    direction_ = mirrored(function) == Function::kGreater ? 1 : -1;
  }
}

void JoinKey::of_path(const Node& path, const model::Table& solutions, Keys& keys) const {
  find(path_, path, solutions, direction_, keys);
}

void JoinKey::of_event(const Node& node, Keys& keys) const {
  find(event_, node, model::rows_of(node.solutions), -direction_, keys);
  keys.bound = -keys.bound;
  if (std::isfinite(keys.bound)) keys.bound += std::abs(keys.bound) * kRoundingSlack;
}

void JoinKey::find(const Side& side, const Node& node, const model::Table& solutions, double sign,
                   Keys& keys) const {
  const std::uint64_t seed = node.event->partition->hash;
  keys.hashes.clear();
  keys.bound = side.ordered ? kInfinity : -kInfinity;
  if (is_trivial()) return keys.hashes.push_back(seed);

  for (const Formula& formula : side.equal) scope_->load(formula, node);
  if (side.ordered) scope_->load(*side.ordered, node);
  for (std::size_t row = 0; row < solutions.size(); ++row) {
    scope_->bind(side.columns, solutions[row]);
    std::uint64_t hash = seed;
    bool can_hold = true;
    for (const Formula& formula : side.equal) {
      const Value value = scope_->evaluate(formula);
      can_hold = can_hold && value.is_bound();
      if (can_hold) hash = model::mix(hash, hash_for_equality(value, scope_->terms()));
    }
    if (side.ordered && can_hold) {
      const Value value = scope_->evaluate(*side.ordered);
      const double bound = sign * magnitude(value);
      can_hold = value.is_bound();
      if (can_hold) keys.bound = std::isnan(bound) ? -kInfinity : std::min(keys.bound, bound);
    }
    if (can_hold) keys.hashes.push_back(hash);
  }
  if (keys.hashes.size() > 1) {
    std::ranges::sort(keys.hashes);
    keys.hashes.erase(std::unique(keys.hashes.begin(), keys.hashes.end()), keys.hashes.end());
  }
}

}  // namespace semcep::cep
