// All that an event can add to the entailed knowledge, found by chaining forwards from the mapping's triples.
// Each fact is a triple under a conjunction: `?e :in ?city` if `e.place :in ?city` is known.
// A recursion that does not close would give ever longer ones. Past a length they are cut short by a
// stand-in, a predicate that is defined to hold just where the fact does. Often a block turns out not to need
// it.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "planner/unfolding/containment.h"

namespace semcep::planner::unfolding {

class EventFacts {
 public:
  // Complete for the triples that may match one of `goals`. No fact has more than `most_triples`.
  EventFacts(const patterns::Stream& stream, const std::vector<TriplePattern>& goals, const RuleIndex& rules,
             std::size_t most_triples, Context& context);

  // Each adds to `found` the ways in which `conjunction` can hold together with the triple, which is in its
  // terms: as a triple of the knowledge, as one of the event's, or as a path of no steps at a new node.
  void match_knowledge(const Conjunction& conjunction, const TriplePattern& triple, Union& found) const;
  void match_event(const Conjunction& conjunction, const TriplePattern& triple, Union& found) const;
  void match_new_node(const Conjunction& conjunction, const TriplePattern& triple, Union& found) const;

  [[nodiscard]] bool is_role(const TriplePattern& triple) const;
  // If the pattern has a stand-in, the axiom that led to it.
  [[nodiscard]] std::optional<std::string> open_recursion_in(Pattern pattern) const;

 private:
  // Its conjunction's `terms` are the three of the triple.
  struct Fact {
    TriplePattern triple;
    Closed condition;
  };
  using Facts = std::list<Fact>;
  struct StandIn {
    TriplePattern shape;  // of the facts that it stands for
    TriplePattern triple;
    std::string axiom;
  };

  void find_relevant_rules(std::vector<TriplePattern> goals);
  void add_mapped(TriplePattern triple);
  void fire(const RuleIndex::Use& use, const Fact& fact);
  void derive(const TriplePattern& head, Conjunction body, const std::string& axiom);
  void cut_short(TriplePattern head, const std::string& axiom);
  [[nodiscard]] const StandIn* stand_in_among(const std::vector<TriplePattern>& triples) const;
  // None if it adds nothing to the knowledge and the list.
  [[nodiscard]] std::optional<Fact> new_fact(const Facts& facts, const TriplePattern& triple,
                                             Conjunction condition) const;
  [[nodiscard]] bool covers(const Fact& general, const Fact& special) const;
  void add(Facts& facts, std::optional<Fact> fact);
  void add(Facts& facts, const TriplePattern& triple, Conjunction condition);
  void match(const Conjunction& conjunction, const TriplePattern& triple, const Fact& fact,
             Union& found) const;

  const RuleIndex& rules_;
  std::size_t most_triples_;
  Context& context_;
  Containment containment_;
  Node role_;
  Node event_role_;
  Node subject_role_;
  std::unordered_set<const sparql::Rule*> relevant_;
  std::vector<StandIn> stand_ins_;
  Facts entailed_;
  Facts roles_;
  Facts new_nodes_;  // each from the node to itself, while it is in some triple
  Facts waiting_;    // to be given to the rules
};

}  // namespace semcep::planner::unfolding
