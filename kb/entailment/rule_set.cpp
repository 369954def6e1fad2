#include "kb/entailment/rule_set.h"

#include <algorithm>

#include "kb/entailment/matching.h"
#include "model/vocabulary.h"

namespace semcep::kb::entailment {
namespace {

using sparql::Node;
using sparql::Rule;
using sparql::TriplePattern;

// Tests come first, then steps from what is known. `done` is left out.
PreparedRule::Order join_order(const Rule& rule, const std::vector<Node>& given, const TriplePattern* done) {
  std::vector<bool> known(rule.width);
  const auto learn = [&](const Node& node) {
    if (node.is_variable()) known[node.slot] = true;
  };
  std::ranges::for_each(given, learn);
  const auto doubt = [&](const Node& node) {
    if (!node.is_variable()) return 1;
    return known[node.slot] ? 0 : 3;
  };
  PreparedRule::Order order;
  for (const TriplePattern& triple : rule.body) {
    if (&triple != done) order.push_back(&triple);
  }
  for (auto next = order.begin(); next != order.end(); ++next) {
    const auto best = std::ranges::min_element(next, order.end(), {}, [&](const TriplePattern* triple) {
      return doubt(triple->subject) + doubt(triple->object);
    });
    std::rotate(next, best, best + 1);
    learn((*next)->subject);
    learn((*next)->object);
  }
  return order;
}

bool has_two_variables(const TriplePattern& triple) {
  return triple.subject.is_variable() && triple.object.is_variable() &&
         triple.subject.slot != triple.object.slot;
}

bool is_inclusion(const PreparedRule& prepared) {
  const Rule& rule = *prepared.rule;
  const auto is_whole = [](const TriplePattern& triple, const Relation& relation) {
    return relation.is_class() ? triple.subject.is_variable() : has_two_variables(triple);
  };
  return rule.body.size() == 1 && rule.filters.empty() && is_whole(rule.head, *prepared.head) &&
         is_whole(rule.body[0], *prepared.body[0]);
}

bool is_transitivity(const PreparedRule& prepared) {
  const Rule& rule = *prepared.rule;
  if (prepared.body != std::vector{prepared.head, prepared.head} || !rule.filters.empty() ||
      !has_two_variables(rule.head) || !std::ranges::all_of(rule.body, has_two_variables))
    return false;
  const auto leads_to = [&](const TriplePattern& first, const TriplePattern& second) {
    return first.subject.slot == rule.head.subject.slot && first.object.slot == second.subject.slot &&
           second.object.slot == rule.head.object.slot;
  };
  return leads_to(rule.body[0], rule.body[1]) || leads_to(rule.body[1], rule.body[0]);
}

}  // namespace

bool PreparedRule::accepts(std::span<const model::Value> row) const {
  return std::ranges::all_of(filters,
                             [&](const sparql::CompiledExpression& filter) { return filter.holds(row); });
}

RuleSet::RuleSet(const Ontology* ontology, model::TermTable& terms) {
  if (ontology == nullptr) return;
  type_ = terms.iri(model::iri::kType);
  triples_ = TripleIndex(ontology->triples);
  rules_.reserve(ontology->rules.size());  // they must not move
  for (const Rule& rule : ontology->rules) add_rule(rule, terms);
  const std::size_t relations = classes_.size() + properties_.size();
  definitions_.resize(relations);
  cones_.resize(relations);
  everything_.assign(relations, true);
}

Relation& RuleSet::add_relation(const TriplePattern& triple) {
  const bool is_class = triple.predicate.constant == type_;
  const Relation relation{
      classes_.size() + properties_.size(),
      {{{}, triple.predicate.constant, is_class ? triple.object.constant : model::Value()}}};
  return (is_class ? classes_ : properties_).try_emplace(relation.name(), relation).first->second;
}

void RuleSet::add_rule(const Rule& rule, model::TermTable& terms) {
  Relation& head = add_relation(rule.head);
  if (!head.is_derived()) derived_.push_back(&head);
  PreparedRule& prepared = rules_.emplace_back(PreparedRule{&rule, &head});
  for (const TriplePattern& triple : rule.body) {
    Relation& relation = add_relation(triple);
    relation.triggers.push_back(
        {&prepared, &triple, join_order(rule, {triple.subject, triple.object}, &triple)});
    prepared.body.push_back(&relation);
  }
  if (is_inclusion(prepared)) {
    head.inclusions.push_back({prepared.body[0], rule.head.subject.slot != rule.body[0].subject.slot});
    return;
  }
  head.rules.push_back(&prepared);
  for (const sparql::Expression& filter : rule.filters) prepared.filters.emplace_back(filter, terms);
  const Node& subject = rule.head.subject;
  const Node& object = rule.head.object;
  prepared.orders = {join_order(rule, {}, nullptr), join_order(rule, {subject}, nullptr),
                     join_order(rule, {object}, nullptr), join_order(rule, {subject, object}, nullptr)};
  prepared.is_transitivity = is_transitivity(prepared);
}

const Relation* RuleSet::relation_of(const Triple& pattern) const {
  const bool is_class = pattern[kPredicate] == type_;
  const ValueMap<Relation>& relations = is_class ? classes_ : properties_;
  const auto found = relations.find(pattern[is_class ? kObject : kPredicate]);
  return found == relations.end() ? nullptr : &found->second;
}

bool RuleSet::is_open(const Triple& pattern) const {
  return !pattern[kPredicate].is_bound() || (pattern[kPredicate] == type_ && !pattern[kObject].is_bound());
}

bool RuleSet::may_derive(const Triple& pattern) const {
  if (is_open(pattern)) return !derived_.empty();
  const Relation* relation = relation_of(pattern);
  return relation != nullptr && relation->is_derived();
}

bool RuleSet::is_plain(const Triple& pattern) const {
  // NOLINTNEXTLINE(readability-container-contains): only `count` takes a pattern
  return !may_derive(pattern) && triples_.count(pattern) == 0;
}

const Definition& RuleSet::definition_of(const Relation& relation) {
  std::optional<Definition>& known = definitions_[relation.number];
  if (known) return *known;
  Definition& definition = known.emplace(Definition{&relation});
  std::vector<Inclusion> waiting{{&relation, false}};
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const auto [source, backward] = waiting[next];
    Definition::Sources& sources =
        source->is_class() ? definition.classes : definition.properties[backward ? 1 : 0];
    if (!sources.names.insert(source->name()).second) continue;
    sources.relations.push_back(source);
    for (const PreparedRule* rule : source->rules) {
      // Transitivity gives a property no new subjects or objects.
      if (!rule->is_transitivity || !relation.is_class()) definition.clauses.push_back({rule, backward});
    }
    for (const Inclusion& inclusion : source->inclusions)
      waiting.push_back({inclusion.relation, inclusion.backward != backward});
  }
  return definition;
}

const Cone& RuleSet::cone_of(const Relation* relation) {
  if (relation == nullptr) return everything_;
  Cone& cone = cones_[relation->number];
  if (!cone.empty()) return cone;
  cone.resize(cones_.size());
  for (std::vector waiting{relation}; !waiting.empty();) {
    const Relation& next = *waiting.back();
    waiting.pop_back();
    if (cone[next.number]) continue;
    cone[next.number] = true;
    for (const Inclusion& inclusion : next.inclusions) waiting.push_back(inclusion.relation);
    for (const PreparedRule* rule : next.rules)
      waiting.insert(waiting.end(), rule->body.begin(), rule->body.end());
  }
  return cone;
}

}  // namespace semcep::kb::entailment
