#include "kb/entailment/event_facts.h"

#include <algorithm>

#include "kb/entailment/matching.h"

namespace semcep::kb::entailment {

using model::Table;

Table EventFacts::join(const sparql::TriplePattern& triple, const Table& rows) {
  derive_for(constants_of(triple));
  return extend(triple, rows);
}

void EventFacts::add_own(const sparql::TriplePattern& triple, Table& triples) {
  derive_for(constants_of(triple));
  facts_.match(constants_of(triple), [&](const Triple& found) {
    if (!memo_.rules().is_hidden(triple, found)) triples.add_row(found);
  });
}

void EventFacts::derive_for(const Triple& pattern) {
  RuleSet& rules = memo_.rules();
  if (!rules.may_derive(pattern)) return;
  const Relation* relation = rules.relation_of(pattern);
  const Cone& cone = rules.cone_of(relation);
  if (relation != nullptr ? !is_complete(*relation) : std::ranges::count(complete_, &cone) == 0) derive(cone);
}

double EventFacts::estimate(const sparql::TriplePattern& triple, bool subject_known, bool object_known) {
  const auto own = static_cast<double>(facts_.count(constants_of(triple)));
  return memo_.estimate(triple, subject_known, object_known) +
         (subject_known || object_known ? std::min(own, 1.0) : own);
}

bool EventFacts::is_complete(const Relation& relation) const {
  return std::ranges::any_of(complete_, [&](const Cone* cone) { return (*cone)[relation.number]; });
}

// Most of an event's nodes are new, and would only fill the memo.
bool EventFacts::may_be_known(const Triple& pattern) {
  const auto may_occur = [&](model::Value term) { return !term.is_bound() || memo_.may_mention(term); };
  return may_occur(pattern[kSubject]) && may_occur(pattern[kObject]);
}

Table EventFacts::extend(const sparql::TriplePattern& triple, const Table& rows) {
  Table result(rows.width());
  const auto add = [&](std::size_t row, const Triple& found) {
    if (!memo_.rules().is_hidden(triple, found)) add_match(result, rows[row], triple, found);
  };
  questions_.clear();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Triple pattern = filled_in(triple, rows[row]);
    if (is_ground(pattern) && facts_.contains(pattern)) {
      add(row, pattern);
      continue;
    }
    facts_.match(pattern, [&](const Triple& found) { add(row, found); });
    if (may_be_known(pattern)) questions_.push_back({pattern, row});
  }
  memo_.match(questions_, [&](std::size_t row, const Triple& found) {
    if (!facts_.contains(found)) add(row, found);
  });
  return result;
}

// Each fact is joined once, with all that is there by then, so the last of a rule's premises finds the
// others.
void EventFacts::derive(const Cone& cone) {
  for (std::size_t next = 0; next < facts_.triples().size();) {
    std::vector<Firing> firings;
    while (next < facts_.triples().size()) pass_on(Triple(facts_.triples()[next++]), cone, firings);
    for (const Firing& firing : firings) fire(firing);
  }
  complete_.push_back(&cone);
}

// Applies the rules that need nothing else, and files the fact for the others.
void EventFacts::pass_on(const Triple& fact, const Cone& cone, std::vector<Firing>& firings) {
  const Relation* relation = memo_.rules().relation_of(fact);
  if (relation == nullptr || !cone[relation->number]) return;
  for (const Trigger& trigger : relation->triggers) {
    const PreparedRule& rule = *trigger.rule;
    if (!cone[rule.head->number] || is_complete(*rule.head)) continue;
    if (trigger.rest.empty()) {
      row_.assign(rule.rule->width, {});
      if (bind_to(*trigger.triple, fact, row_) && rule.accepts(row_))
        facts_.add(filled_in(rule.rule->head, row_));
      continue;
    }
    const auto found = std::ranges::find(firings, &trigger, &Firing::trigger);
    Firing& firing = found != firings.end() ? *found : firings.emplace_back(Firing{&trigger});
    firing.facts.push_back({fact, firing.facts.size()});
  }
}

void EventFacts::fire(const Firing& firing) {
  // What the knowledge entails anyway has had its effects, which may be many.
  questions_.clear();
  for (const Memo::Question& fact : firing.facts) {
    if (may_be_known(fact.pattern)) questions_.push_back(fact);
  }
  std::vector<bool> is_old;
  memo_.match(questions_, [&](std::size_t number, const Triple&) {
    is_old.resize(firing.facts.size());
    is_old[number] = true;
  });

  const PreparedRule& rule = *firing.trigger->rule;
  row_.assign(rule.rule->width, {});
  Table rows(row_.size());
  for (const auto& [fact, number] : firing.facts) {
    if (is_old.empty() || !is_old[number]) add_match(rows, row_, *firing.trigger->triple, fact);
  }
  for (const sparql::TriplePattern* triple : firing.trigger->rest) rows = extend(*triple, rows);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rule.accepts(rows[row])) facts_.add(filled_in(rule.rule->head, rows[row]));
  }
}

}  // namespace semcep::kb::entailment
