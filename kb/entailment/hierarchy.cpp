#include "kb/entailment/hierarchy.h"

#include "model/diagnostic.h"

namespace semcep::kb::entailment {
namespace {

using model::Value;
using Form = ClassExpression::Form;

constexpr std::size_t kMaxPairs = 5'000'000;

void check_size(std::size_t pairs) {
  if (pairs <= kMaxPairs) return;
  throw model::DataError(
      "its hierarchy has more than 5 million pairs of a class or property and one above it",
      "give ONTOLOGY only the part that the program needs");
}

void add_order(const Order& order, Value below, Value equivalent, model::Table& triples) {
  for (const Value lower : order.nodes()) {
    for (const Value upper : order.above(lower)) {
      triples.add_row(Triple{lower, below, upper});
      if (order.is_below(upper, lower)) triples.add_row(Triple{lower, equivalent, upper});
    }
  }
}

}  // namespace

bool Order::Uppers::add(Value upper) {
  if (!set.insert(upper).second) return false;
  list.push_back(upper);
  return true;
}

bool Order::link(Value lower, Value upper) {
  if (!links_.contains(lower)) nodes_.push_back(lower);
  return links_[lower].add(upper);
}

void Order::close() {
  std::size_t pairs = 0;
  for (const Value node : nodes_) {
    Uppers& reached = closure_[node] = links_.at(node);
    for (std::size_t next = 0; next < reached.list.size(); ++next) {
      const auto links = links_.find(reached.list[next]);
      if (links == links_.end()) continue;
      for (const Value upper : links->second.list) reached.add(upper);
    }
    check_size(pairs += reached.list.size());
  }
}

const std::vector<Value>& Order::above(Value lower) const {
  static const std::vector<Value> kNone;
  const auto found = closure_.find(lower);
  return found == closure_.end() ? kNone : found->second.list;
}

bool Order::is_below(Value lower, Value upper) const {
  const auto found = closure_.find(lower);
  return found != closure_.end() && found->second.set.contains(upper);
}

Hierarchy::Hierarchy(const Axioms& axioms) : axioms_(axioms) {
  link_stated(properties_, axioms.rdfs("subPropertyOf"), axioms.owl("equivalentProperty"));
  for (const char* kind : {"ObjectProperty", "DatatypeProperty"}) {
    for (const Value property : axioms.instances(axioms.owl(kind))) properties_.link(property, property);
  }
  properties_.close();
  link_classes();
  link_restrictions();
}

void Hierarchy::link_stated(Order& order, Value below, Value equivalent) const {
  for (const Triple& triple : axioms_.with(below)) order.link(triple[kSubject], triple[kObject]);
  for (const Triple& triple : axioms_.with(equivalent)) {
    order.link(triple[kSubject], triple[kObject]);
    order.link(triple[kObject], triple[kSubject]);
  }
}

void Hierarchy::link_classes() {
  link_stated(classes_, axioms_.rdfs("subClassOf"), axioms_.owl("equivalentClass"));
  const Value thing = axioms_.owl("Thing");
  const Value nothing = axioms_.owl("Nothing");
  for (const Value declared : axioms_.instances(axioms_.owl("Class"))) {
    classes_.link(declared, declared);
    classes_.link(declared, thing);
    classes_.link(nothing, declared);
  }
  for (const ClassExpression& expression : axioms_.expressions()) {
    for (const Value member : expression.members) {
      if (expression.form == Form::kIntersection) classes_.link(expression.node, member);
      if (expression.form == Form::kUnion) classes_.link(member, expression.node);
    }
  }
}

bool Hierarchy::properties_include(const ClassExpression& lower, const ClassExpression& upper) const {
  if (lower.property == upper.property) return true;
  return lower.form == Form::kAll ? properties_.is_below(upper.property, lower.property)
                                  : properties_.is_below(lower.property, upper.property);
}

// scm-hv, scm-svf and scm-avf. A new link may order the fillers of further restrictions.
void Hierarchy::link_restrictions() {
  ValueMap<std::vector<const ClassExpression*>> by_filler;
  std::vector<const ClassExpression*> all;
  for (const ClassExpression& expression : axioms_.expressions()) {
    if (expression.form != Form::kSome && expression.form != Form::kAll && expression.form != Form::kValue)
      continue;
    all.push_back(&expression);
    by_filler[expression.filler].push_back(&expression);
  }
  const Value thing = axioms_.owl("Thing");
  const auto link_to = [&](const ClassExpression& lower, Value filler) {
    for (const ClassExpression* upper : by_filler[filler]) {
      if (upper != &lower && upper->form == lower.form && properties_include(lower, *upper) &&
          classes_.link(lower.node, upper->node))
        restrictions_.emplace_back(&lower, upper);
    }
    check_size(restrictions_.size());
  };
  for (bool grew = true; grew;) {
    classes_.close();
    const std::size_t before = restrictions_.size();
    for (const ClassExpression* lower : all) {
      link_to(*lower, lower->filler);
      if (lower->form == Form::kValue) continue;
      link_to(*lower, thing);
      for (const Value filler : classes_.above(lower->filler)) link_to(*lower, filler);
    }
    grew = restrictions_.size() > before;
  }
}

void Hierarchy::add_triples(model::Table& triples) const {
  add_order(classes_, axioms_.rdfs("subClassOf"), axioms_.owl("equivalentClass"), triples);
  add_order(properties_, axioms_.rdfs("subPropertyOf"), axioms_.owl("equivalentProperty"), triples);
  for (const Value end : {axioms_.rdfs("domain"), axioms_.rdfs("range")}) {
    const auto inherit = [&](Value property, const Triple& stated) {
      triples.add_row(Triple{property, end, stated[kObject]});
      for (const Value upper : classes_.above(stated[kObject])) triples.add_row(Triple{property, end, upper});
    };
    for (const Triple& stated : axioms_.with(end)) inherit(stated[kSubject], stated);
    for (const Value property : properties_.nodes()) {
      for (const Value upper : properties_.above(property)) {
        for (const Triple& stated : axioms_.find({upper, end, {}})) inherit(property, stated);
      }
    }
  }
}

}  // namespace semcep::kb::entailment
