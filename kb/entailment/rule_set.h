#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kb/entailment/triple_index.h"
#include "kb/ontology.h"
#include "sparql/compiled_expression.h"

namespace semcep::kb::entailment {

struct Relation;

struct PreparedRule {
  using Order = std::vector<const sparql::TriplePattern*>;

  [[nodiscard]] bool accepts(std::span<const model::Value> row) const;
  // The body, for a head of which this much is known.
  [[nodiscard]] const Order& order_for(const Triple& head) const {
    return orders[(head[kSubject].is_bound() ? 1 : 0) + (head[kObject].is_bound() ? 2 : 0)];
  }

  const sparql::Rule* rule = nullptr;
  const Relation* head = nullptr;
  std::vector<const Relation*> body;
  std::vector<sparql::CompiledExpression> filters;
  std::array<Order, 4> orders;
  bool is_transitivity = false;
};

// A place in a rule's body, with the rest of that body in the order to join it.
struct Trigger {
  const PreparedRule* rule = nullptr;
  const sparql::TriplePattern* triple = nullptr;
  PreparedRule::Order rest;
};

// A relation whose triples are those of another. If `backward`, its objects are the other's subjects.
struct Inclusion {
  const Relation* relation = nullptr;
  bool backward = false;
};

// A class or a property that a rule names.
struct Relation {
  [[nodiscard]] bool is_class() const { return pattern[kObject].is_bound(); }
  [[nodiscard]] bool is_derived() const { return !inclusions.empty() || !rules.empty(); }
  [[nodiscard]] model::Value name() const { return pattern[is_class() ? kObject : kPredicate]; }

  std::size_t number = 0;
  Triple pattern;                          // fits all its triples
  std::vector<Inclusion> inclusions;       // by hierarchies, inverses, domains and ranges
  std::vector<const PreparedRule*> rules;  // the others that conclude it
  std::vector<Trigger> triggers;
};

// A relation with its inclusions followed to their ends, so that a hierarchy of any size is one step.
struct Definition {
  struct Sources {
    std::vector<const Relation*> relations;
    ValueSet names;
  };
  struct Clause {
    const PreparedRule* rule = nullptr;
    bool backward = false;
  };

  const Relation* relation = nullptr;
  Sources classes;
  std::array<Sources, 2> properties;  // forward, then backward
  std::vector<Clause> clauses;
};

// For each relation, by number, whether a question depends on it.
using Cone = std::vector<bool>;

// An ontology, indexed for reasoning. Use it on one thread at a time.
class RuleSet {
 public:
  // Borrows `ontology`, which may be null.
  RuleSet(const Ontology* ontology, model::TermTable& terms);
  RuleSet(const RuleSet&) = delete;
  RuleSet& operator=(const RuleSet&) = delete;

  [[nodiscard]] const TripleIndex& triples() const { return triples_; }
  [[nodiscard]] const std::vector<const Relation*>& derived() const { return derived_; }

  // Null if the pattern is open, or no rule names its class or property.
  [[nodiscard]] const Relation* relation_of(const Triple& pattern) const;
  // Whether it leaves the class or property to be found.
  [[nodiscard]] bool is_open(const Triple& pattern) const;
  [[nodiscard]] bool may_derive(const Triple& pattern) const;
  // Whether the ontology adds nothing to the triples that fit.
  [[nodiscard]] bool is_plain(const Triple& pattern) const;
  // A variable does not range over class expressions, as most of them are compiled away.
  [[nodiscard]] bool is_hidden(const sparql::TriplePattern& triple, const Triple& found) const {
    return found[kObject].kind() == model::Kind::kBlank && found[kPredicate] == type_ &&
           triple.object.is_variable() && triples_.mentions(found[kObject]);
  }

  const Definition& definition_of(const Relation& relation);
  // Null stands for all relations.
  const Cone& cone_of(const Relation* relation);

 private:
  Relation& add_relation(const sparql::TriplePattern& triple);
  void add_rule(const sparql::Rule& rule, model::TermTable& terms);

  model::Value type_;
  TripleIndex triples_;
  std::vector<PreparedRule> rules_;
  ValueMap<Relation> classes_;
  ValueMap<Relation> properties_;
  std::vector<const Relation*> derived_;
  std::vector<std::optional<Definition>> definitions_;
  std::vector<Cone> cones_;
  Cone everything_;
};

}  // namespace semcep::kb::entailment
