#include "planner/unfolding/event_facts.h"

#include <algorithm>

#include <fmt/format.h>

namespace semcep::planner::unfolding {
namespace {

// A filter of a rule, in the terms of a match of its body.
Expression in_terms_of(Expression filter, const Conjunction& conjunction) {
  substitute(filter, [&](Slot slot) { return conjunction.terms.at(slot); });
  return filter;
}

}  // namespace

EventFacts::EventFacts(const patterns::Stream& stream, const std::vector<TriplePattern>& goals,
                       const RuleIndex& rules, std::size_t most_triples, Context& context)
    : rules_(rules),
      most_triples_(most_triples),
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
  add(entailed_, triple, condition);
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
    derive(head, std::move(body), rule.axiom.empty() ? "a path" : rule.axiom);
  }
}

void EventFacts::derive(const TriplePattern& head, Conjunction body, const std::string& axiom) {
  std::optional<Fact> fact = new_fact(entailed_, head, std::move(body));
  if (!fact) return;
  const std::vector<TriplePattern>& triples = fact->condition.conjunction.triples;
  if (const StandIn* used = stand_in_among(triples)) {
    cut_short(head, std::string(used->axiom));
  } else if (triples.size() > most_triples_) {
    cut_short(head, axiom);
  } else {
    add(entailed_, std::move(fact));
  }
}

// The stand-in is a path, since it may start at a literal. Its ends are the variables of the head.
void EventFacts::cut_short(TriplePattern head, const std::string& axiom) {
  const Node name{.constant = context_.terms.blank(fmt::format("stand in {}", stand_ins_.size()))};
  const auto generalize = [&](Node& end, Slot number) {
    if (!end.is_variable() || context_.is_attribute(end)) return name;
    return end = {.slot = context_.columns() + number};
  };
  const TriplePattern triple{.subject = generalize(head.subject, 0),
                             .object = generalize(head.object, 1),
                             .path = std::make_shared<sparql::Path>(sparql::Path{.iri = name.constant})};
  if (std::ranges::any_of(stand_ins_, [&](const StandIn& old) { return same(old.shape, head); })) return;
  stand_ins_.push_back({head, triple, axiom});
  add(entailed_, head, {.triples = {triple}, .first_own = context_.columns(), .uses_event = true});
}

const EventFacts::StandIn* EventFacts::stand_in_among(const std::vector<TriplePattern>& triples) const {
  const auto found = std::ranges::find_if(stand_ins_, [&](const StandIn& stand_in) {
    return std::ranges::count(triples, stand_in.triple.path, &TriplePattern::path) > 0;
  });
  return found == stand_ins_.end() ? nullptr : &*found;
}

std::optional<std::string> EventFacts::open_recursion_in(Pattern pattern) const {
  std::optional<std::string> axiom;
  sparql::walk(pattern, {.pattern = [&](const Pattern& part) {
                 if (const StandIn* used = stand_in_among(part.triples)) axiom = used->axiom;
               }});
  return axiom;
}

std::optional<EventFacts::Fact> EventFacts::new_fact(const Facts& facts, const TriplePattern& triple,
                                                     Conjunction condition) const {
  condition.terms = {{0, triple.subject}, {1, triple.predicate}, {2, triple.object}};
  if (!settle(condition, context_)) return std::nullopt;
  Fact fact{triple, containment_.close(std::move(condition))};
  if (std::ranges::any_of(fact.condition.implied, [&](const auto& known) { return same(known, triple); }) ||
      std::ranges::any_of(facts, [&](const Fact& old) { return covers(old, fact); }))
    return std::nullopt;
  return fact;
}

bool EventFacts::covers(const Fact& general, const Fact& special) const {
  return may_match(general.triple, special.triple) &&
         containment_.covers(general.condition.conjunction, special.condition);
}

void EventFacts::add(Facts& facts, std::optional<Fact> fact) {
  if (!fact) return;
  facts.remove_if([&](const Fact& old) { return covers(*fact, old); });
  if (&facts == &entailed_) waiting_.push_back(*fact);
  facts.push_back(std::move(*fact));
}

void EventFacts::add(Facts& facts, const TriplePattern& triple, Conjunction condition) {
  add(facts, new_fact(facts, triple, std::move(condition)));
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
  // The reasoner's unnamed classes and properties are no values of a variable.
  const auto exposes = [this](const Node& wanted, const Node& name) {
    return wanted.is_variable() && name.constant.kind() == model::Kind::kBlank && !context_.is_new(name);
  };
  for (const Fact& fact : is_role(triple) ? roles_ : entailed_) {
    const bool is_class = fact.triple.predicate.constant == context_.type;
    const bool is_hidden = is_class ? exposes(triple.object, fact.triple.object)
                                    : exposes(triple.predicate, fact.triple.predicate);
    if (!is_hidden) match(conjunction, triple, fact, found);
  }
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
