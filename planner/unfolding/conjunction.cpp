#include "planner/unfolding/conjunction.h"

#include <algorithm>

#include "planner/unfolding/simplify.h"

namespace semcep::planner::unfolding {
namespace {

constexpr std::size_t kLargestUnion = 1024;
constexpr std::size_t kStepsToSettle = 20;
constexpr const char* kJoinsComputed = "it joins on a value that BIND computes";

void append(auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); }

bool solve_equations(Conjunction& conjunction, const Context& context) {
  while (!conjunction.equations.empty()) {
    auto [kept, replaced] = conjunction.equations.back();
    conjunction.equations.pop_back();
    if (same(kept, replaced)) continue;
    if (!replaced.is_variable() || (kept.is_variable() && kept.slot > replaced.slot))
      std::swap(kept, replaced);
    if (!replaced.is_variable()) return false;
    require(conjunction, kept, context);
    require(conjunction, replaced, context);
    if (replaced.slot < conjunction.first_own) {
      conjunction.filters.push_back(same_term(kept, replaced));
    } else {
      substitute(conjunction, [from = replaced.slot, to = kept](Slot slot) {
        return slot == from ? to : Node{.slot = slot};
      });
    }
  }
  return true;
}

bool may_be_known(const TriplePattern& triple, const Context& context) {
  if (std::ranges::any_of(nodes_of(triple), [&](const Node* node) { return context.is_new(*node); }))
    return false;
  return triple.path ||
         (context.is_literal(triple.subject) != true && context.is_literal(triple.predicate) != true);
}

bool settle_lookups(Conjunction& conjunction, const Context& context) {
  for (TriplePattern& triple : std::exchange(conjunction.triples, {})) {
    if (!may_be_known(triple, context)) return false;
    if (std::ranges::none_of(conjunction.triples, [&](const auto& other) { return same(triple, other); }))
      conjunction.triples.push_back(std::move(triple));
  }
  for (const Sealed& part : conjunction.sealed) {
    if (std::ranges::any_of(part.arguments, [&](const auto& each) { return context.is_new(each.second); }))
      return false;
  }
  return true;
}

// Whether they equate one slot with two constants.
bool clash(const Expression& left, const Expression& right) {
  return fixes_slot(left) && fixes_slot(right) && left.arguments[0].slot == right.arguments[0].slot &&
         left.arguments[1].constant != right.arguments[1].constant;
}

bool settle_filters(Conjunction& conjunction, const Context& context) {
  for (Expression& filter : std::exchange(conjunction.filters, {})) {
    for (Expression& operand :
         sparql::conjuncts(simplified_filter(std::move(filter), conjunction, context))) {
      if (is_truth(operand, true) || contains(conjunction.filters, operand, context)) continue;
      const auto clashes = [&](const Expression& other) { return clash(operand, other); };
      if (is_truth(operand, false) || std::ranges::any_of(conjunction.filters, clashes)) return false;
      conjunction.filters.push_back(std::move(operand));
    }
  }
  return true;
}

Conjunction merged(Conjunction left, const Conjunction& right) {
  add_conditions(left, right);
  for (const auto& [slot, term] : right.terms) {
    if (left.computed.contains(slot)) throw Obstacle(kJoinsComputed);
    const auto [known, is_new] = left.terms.try_emplace(slot, term);
    if (!is_new) left.equations.emplace_back(known->second, term);
  }
  for (const auto& [slot, value] : right.computed) {
    if (left.terms.contains(slot) || !left.computed.try_emplace(slot, value).second)
      throw Obstacle(kJoinsComputed);
  }
  return left;
}

}  // namespace

sparql::Slots looked_up(const Conjunction& conjunction) {
  sparql::Slots slots = sparql::mentioned(Pattern{.triples = conjunction.triples});
  for (const Sealed& part : conjunction.sealed) {
    for (const auto& [slot, term] : part.arguments) {
      if (term.is_variable()) slots = sparql::united(slots, {term.slot});
    }
  }
  return slots;
}

void substitute(Conjunction& conjunction, const Substitution& substitution) {
  for (auto& [slot, term] : conjunction.terms) substitute(term, substitution);
  for (auto& [slot, value] : conjunction.computed) substitute(value, substitution);
  for (TriplePattern& triple : conjunction.triples) substitute(triple, substitution);
  for (Expression& filter : conjunction.filters) substitute(filter, substitution);
  for (Sealed& part : conjunction.sealed) {
    for (auto& [slot, term] : part.arguments) substitute(term, substitution);
  }
  for (auto& [left, right] : conjunction.equations) {
    substitute(left, substitution);
    substitute(right, substitution);
  }
}

void require(Conjunction& conjunction, const Node& node, const Context& context) {
  if (context.is_attribute(node)) conjunction.required = sparql::united(conjunction.required, {node.slot});
}

void add_conditions(Conjunction& conjunction, const Conjunction& other) {
  append(conjunction.triples, other.triples);
  append(conjunction.sealed, other.sealed);
  append(conjunction.filters, other.filters);
  conjunction.required = sparql::united(conjunction.required, other.required);
  conjunction.uses_event |= other.uses_event;
}

TriplePattern instantiate(TriplePattern triple, Conjunction& conjunction, Context& context) {
  substitute(triple, [&](Slot slot) {
    if (conjunction.computed.contains(slot)) throw Obstacle(kJoinsComputed);
    const auto [known, is_new] = conjunction.terms.try_emplace(slot);
    if (is_new) known->second = context.new_variable();
    require(conjunction, known->second, context);
    return known->second;
  });
  return triple;
}

bool settle(Conjunction& conjunction, Context& context) {
  const std::size_t size = conjunction.triples.size() + conjunction.filters.size();
  context.spend(kStepsToSettle + size + size * size / kStepsToSettle);
  return solve_equations(conjunction, context) && settle_lookups(conjunction, context) &&
         settle_filters(conjunction, context);
}

void add_settled(Union& alternatives, Conjunction conjunction, Context& context) {
  if (!settle(conjunction, context)) return;
  if (alternatives.size() == kLargestUnion) throw Obstacle("it has too many alternatives");
  alternatives.push_back(std::move(conjunction));
}

Union join(const Union& left, const Union& right, Context& context) {
  Union joined;
  for (const Conjunction& one : left) {
    for (const Conjunction& other : right) add_settled(joined, merged(one, other), context);
  }
  return joined;
}

}  // namespace semcep::planner::unfolding
