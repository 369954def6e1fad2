#include "planner/unfolding/event_facts.h"

#include <algorithm>

#include <fmt/format.h>

namespace semcep::planner::unfolding {
namespace {

// A recursion that does not close gives ever longer conjunctions.
constexpr std::size_t kMostTriples = 10;

// A filter of a rule, in the terms of a match of its body.
Expression in_terms_of(Expression filter, const Conjunction& conjunction) {
  substitute(filter, [&](Slot slot) { return conjunction.terms.at(slot); });
  return filter;
}

}  // namespace

EventFacts::EventFacts(const patterns::Stream& stream, const std::vector<TriplePattern>& goals,
                       const RuleIndex& rules, Context& context)
    : rules_(rules),
      context_(context),
      containment_(rules, context),
      role_{.constant = context.terms.iri(patterns::kRole)},
      event_role_{.constant = context.terms.iri(patterns::kEventNode)},
      subject_role_{.constant = context.terms.iri(patterns::kSubject)} {
  find_relevant_rules(goals);
  const Node event = context.mapped({.slot = static_cast<Slot>(stream.schema.attributes.size())});
  add(roles_, {event, role_, event_role_}, {.first_own = context.columns(), .uses_event = true});
  for (const TriplePattern& triple : stream.mapping->triples) add_mapped(triple);
  for (; !waiting_.empty(); waiting_.pop_front()) {
    for (const RuleIndex::Use& use : rules_.premises_like(waiting_.front().triple)) {
      if (relevant_.contains(use.rule)) fire(use, waiting_.front());
    }
  }
}

void EventFacts::find_relevant_rules(std::vector<TriplePattern> goals) {
  for (std::size_t next = 0; next < goals.size(); ++next) {
    for (const RuleIndex::Use& use : rules_.heads_like(goals[next])) {
      if (relevant_.insert(use.rule).second)
        goals.insert(goals.end(), use.rule->body.begin(), use.rule->body.end());
    }
  }
}

void EventFacts::add_mapped(TriplePattern triple) {
  Conjunction condition{.first_own = context_.columns()};
  for (Node* node : nodes_of(triple)) {
    *node = context_.mapped(*node);
    require(condition, *node, context_);
  }
  condition.filters = {not_literal(triple.subject), not_literal(triple.predicate)};
  for (const Node& node : {triple.subject, triple.object}) {
    if (context_.is_new(node)) add(new_nodes_, {.subject = node, .object = node}, condition);
  }
  condition.uses_event = true;
  add(roles_, {triple.subject, role_, subject_role_}, condition);
  if (const Fact* fact = add(entailed_, triple, condition)) waiting_.push_back(*fact);
}

void EventFacts::fire(const RuleIndex::Use& use, const Fact& fact) {
  const sparql::Rule& rule = *use.rule;
  Conjunction start{.first_own = context_.columns()};
  const TriplePattern trigger = instantiate(*use.triple, start, context_);
  Union matches;
  match(start, trigger, fact, matches);
  for (const TriplePattern& premise : rule.body) {
    if (&premise == use.triple) continue;
    for (Conjunction& partial : std::exchange(matches, {})) {
      const TriplePattern triple = instantiate(premise, partial, context_);
      match_knowledge(partial, triple, matches);
      match_event(partial, triple, matches);
    }
  }
  for (Conjunction& body : matches) {
    const TriplePattern head = instantiate(rule.head, body, context_);
    for (const Expression& filter : rule.filters) body.filters.push_back(in_terms_of(filter, body));
    if (!head.path) body.filters.push_back(not_literal(head.subject));
    const Fact* derived = add(entailed_, head, std::move(body));
    if (derived == nullptr) continue;
    if (derived->condition.conjunction.triples.size() > kMostTriples) {
      throw Obstacle(fmt::format("recursion runs through the event's triples, by {}",
                                 rule.axiom.empty() ? "a path" : rule.axiom));
    }
    waiting_.push_back(*derived);
  }
}

const EventFacts::Fact* EventFacts::add(Facts& facts, const TriplePattern& triple, Conjunction condition) {
  condition.terms = {{0, triple.subject}, {1, triple.predicate}, {2, triple.object}};
  if (!settle(condition, context_)) return nullptr;
  Fact fact{triple, containment_.close(std::move(condition))};
  const auto covers = [this](const Fact& general, const Fact& special) {
    return may_match(general.triple, special.triple) &&
           containment_.covers(general.condition.conjunction, special.condition);
  };
  if (std::ranges::any_of(fact.condition.implied, [&](const auto& known) { return same(known, triple); }) ||
      std::ranges::any_of(facts, [&](const Fact& old) { return covers(old, fact); }))
    return nullptr;
  facts.remove_if([&](const Fact& old) { return covers(fact, old); });
  return &facts.emplace_back(std::move(fact));
}

void EventFacts::match(const Conjunction& conjunction, const TriplePattern& triple, const Fact& fact,
                       Union& found) const {
  if (!may_match(triple, fact.triple)) return;
  Conjunction condition = fact.condition.conjunction;
  std::map<Slot, Node> renamed;
  substitute(condition, [&](Slot slot) {
    if (slot < context_.columns()) return Node{.slot = slot};
    const auto [known, is_new] = renamed.try_emplace(slot);
    if (is_new) known->second = context_.new_variable();
    return known->second;
  });
  Conjunction both = conjunction;
  add_conditions(both, condition);
  for (const auto& [place, term] : condition.terms)
    both.equations.emplace_back(*nodes_of(triple)[place], term);
  add_settled(found, std::move(both), context_);
}

void EventFacts::match_knowledge(const Conjunction& conjunction, const TriplePattern& triple,
                                 Union& found) const {
  if (is_role(triple)) return;
  Conjunction both = conjunction;
  both.triples.push_back(triple);
  add_settled(found, std::move(both), context_);
}

void EventFacts::match_event(const Conjunction& conjunction, const TriplePattern& triple,
                             Union& found) const {
  for (const Fact& fact : is_role(triple) ? roles_ : entailed_) match(conjunction, triple, fact, found);
}

void EventFacts::match_new_node(const Conjunction& conjunction, const TriplePattern& triple,
                                Union& found) const {
  for (const Fact& fact : new_nodes_)
    match(conjunction, {.subject = triple.subject, .object = triple.object}, fact, found);
}

bool EventFacts::is_role(const TriplePattern& triple) const {
  return same(triple.predicate, role_) &&
         (same(triple.object, event_role_) || same(triple.object, subject_role_));
}

}  // namespace semcep::planner::unfolding
