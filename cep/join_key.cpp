#include "cep/join_key.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace semcep::cep {
namespace {

using model::Kind;
using model::Value;
using patterns::Reference;
using sparql::Expression;
using sparql::Function;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// NaN for a value whose order a double cannot tell.
double magnitude(Value value) {
  if (value.is_number()) return value.to_double();
  if (value.kind() == Kind::kDateTime || value.kind() == Kind::kDuration)
    return static_cast<double>(value.as_time());
  return std::numeric_limits<double>::quiet_NaN();
}

// The event's side was found with the opposite sign.
void turn_into_limit(double& bound) {
  bound = -bound;
  if (std::isfinite(bound)) bound += std::abs(bound) * sparql::kRoundingSlack;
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

JoinKey::JoinKey(Scope& scope, std::size_t step, const Columns& of_path, const Columns& of_event,
                 std::span<const Expression* const> filters)
    : event_{.columns = of_event.all}, path_{.columns = of_path.all}, scope_(&scope) {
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
      add_comparison(sparql::mirrored(filter->function), second, first);
    }
  }
  note_repeats(path_);
  note_repeats(event_);
}

void JoinKey::add_comparison(Function function, const Expression& of_path, const Expression& of_event) {
  if (function == Function::kEqual || function == Function::kSameTerm) {
    path_.equal.push_back(make_part(path_, of_path));
    event_.equal.push_back(make_part(event_, of_event));
  } else if (sparql::mirrored(function) != function && !is_ordered()) {
    path_.ordered = make_part(path_, of_path);
    event_.ordered = make_part(event_, of_event);
    direction_ = function == Function::kLess || function == Function::kLessOrEqual ? 1 : -1;
  }
}

JoinKey::Part JoinKey::make_part(Side& side, const Expression& expression) {
  Part part{scope_->compile(expression)};
  if (const PlainReference* sole = part.formula.sole_reference()) part.reference = *sole;
  if (const auto column = std::ranges::find(side.columns, part.formula.plain); column != side.columns.end())
    part.column = column - side.columns.begin();
  side.is_plain &= part.reference || part.column;
  side.reads_solutions |= !part.formula.variables.empty();
  return part;
}

void JoinKey::note_repeats(Side& side) {
  for (std::size_t column = 0; column < side.columns.size(); ++column)
    side.may_repeat |= std::ranges::count(side.equal, column, &Part::column) == 0;
}

// The bound is the least over the solutions of `sign` times the ordered value.
[[gnu::always_inline]] inline void JoinKey::collect(const Side& side, std::uint64_t seed,
                                                    const model::Table& solutions, double sign, Keys& keys,
                                                    const auto& value_of) const {
  keys.hashes.clear();
  keys.bound = side.ordered ? kInfinity : -kInfinity;
  const std::size_t rows = side.reads_solutions ? solutions.size() : 1;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto read = [&](const Part& part) {
      return part.column ? solutions[row][*part.column] : value_of(part, row);
    };
    std::uint64_t hash = seed;
    bool can_hold = true;
    for (const Part& part : side.equal) {
      const Value value = read(part);
      can_hold = can_hold && value.is_bound();
      if (can_hold) hash = model::mix(hash, hash_for_equality(value, scope_->terms()));
    }
    if (side.ordered && can_hold) {
      const Value value = read(*side.ordered);
      const double bound = sign * magnitude(value);
      can_hold = value.is_bound();
      if (can_hold) keys.bound = std::isnan(bound) ? -kInfinity : std::min(keys.bound, bound);
    }
    if (can_hold) keys.hashes.push_back(hash);
  }
  if (side.may_repeat && keys.hashes.size() > 1) {
    std::ranges::sort(keys.hashes);
    keys.hashes.erase(std::unique(keys.hashes.begin(), keys.hashes.end()), keys.hashes.end());
  }
}

void JoinKey::find(const Side& side, const Node& node, const model::Table& solutions, double sign,
                   Keys& keys) const {
  collect(side, node.event->partition->hash, solutions, sign, keys, [&](const Part& part, std::size_t row) {
    if (part.reference) return part.reference->of(latest_of(&node, part.reference->step));
    scope_->load(part.formula, node);
    if (side.reads_solutions) scope_->bind(side.columns, solutions[row]);
    return scope_->evaluate(part.formula);
  });
}

void JoinKey::of_path(const Node& path, const model::Table& solutions, Keys& keys) const {
  find(path_, path, solutions, direction_, keys);
}

void JoinKey::of_event(const Node& node, Keys& keys) const {
  find(event_, node, model::rows_of(node.solutions), -direction_, keys);
  turn_into_limit(keys.bound);
}

void JoinKey::of_event(const Sighting& event, Keys& keys) const {
  const Offer& offer = event.offer;
  const model::Table& solutions =
      offer.solutions != nullptr ? model::rows_of(*offer.solutions) : model::kEmptySolution;
  collect(event_, event.partition.hash, solutions, -direction_, keys, [&](const Part& part, std::size_t) {
    const std::optional<std::size_t>& attribute = part.reference->attribute;
    if (!attribute) return Value::date_time(event.batch.times[event.row]);
    return event.batch
        .columns[offer.columns == nullptr ? *attribute : (*offer.columns)[*attribute]][event.row];
  });
  turn_into_limit(keys.bound);
}

}  // namespace semcep::cep
