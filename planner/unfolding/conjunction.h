// The normal form of an unfolding. A pattern is a union of conjunctions, in each of which a variable of the
// pattern is either always unbound, or known by a term.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "planner/unfolding/expressions.h"
#include "sparql/analysis.h"

namespace semcep::planner::unfolding {

// A pattern that is kept whole. It shares no variable but through `arguments`, which it always binds.
struct Sealed {
  Pattern pattern;
  std::map<Slot, Node> arguments;
};

struct Conjunction {
  // By the slots of the block or of the rule. Only an attribute or a computed value can be unbound.
  std::map<Slot, Node> terms;
  std::map<Slot, Expression> computed;

  std::vector<TriplePattern> triples;  // in the entailed knowledge
  std::vector<Sealed> sealed;
  std::vector<Expression> filters;
  sparql::Slots required;                        // attributes that are bound
  std::vector<std::pair<Node, Node>> equations;  // until `settle` solves them

  Slot first_own = 0;  // slots below it are given from outside, so they are compared and never replaced
  bool uses_event = false;
};

using Union = std::vector<Conjunction>;

sparql::Slots keys_of(const auto& map) {
  sparql::Slots slots;
  for (const auto& [slot, value] : map) slots.push_back(slot);
  return slots;
}

// Every variable and attribute of `triples` and `sealed`.
sparql::Slots looked_up(const Conjunction& conjunction);

void substitute(Conjunction& conjunction, const Substitution& substitution);
void require(Conjunction& conjunction, const Node& node, const Context& context);
// Adds the conditions of `other`, and none of its `terms`.
void add_conditions(Conjunction& conjunction, const Conjunction& other);

// A triple of the block or rule in the terms of the conjunction, which gains those that it lacks.
TriplePattern instantiate(TriplePattern triple, Conjunction& conjunction, Context& context);

// Solves the equations and simplifies the filters. False if it cannot hold.
[[nodiscard]] bool settle(Conjunction& conjunction, Context& context);
// Settles it, and adds it unless it cannot hold.
void add_settled(Union& alternatives, Conjunction conjunction, Context& context);

// Each compatible pair, with the `first_own` of the left.
Union join(const Union& left, const Union& right, Context& context);

}  // namespace semcep::planner::unfolding
