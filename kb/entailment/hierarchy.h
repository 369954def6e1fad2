// What follows about classes and properties: the scm- rules of OWL 2 RL ("Profiles", table 9).
#pragma once

#include <utility>
#include <vector>

#include "kb/entailment/axioms.h"

namespace semcep::kb::entailment {

// A relation such as rdfs:subClassOf, with its transitive closure.
class Order {
 public:
  // False if the link was there.
  bool link(model::Value lower, model::Value upper);
  // Brings `above` and `is_below` up to date. Throws model::DataError if that is too much to keep.
  void close();

  // Those that are below something, in the order of their first links.
  [[nodiscard]] const std::vector<model::Value>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<model::Value>& above(model::Value lower) const;
  [[nodiscard]] bool is_below(model::Value lower, model::Value upper) const;

 private:
  struct Uppers {
    bool add(model::Value upper);
    std::vector<model::Value> list;
    ValueSet set;
  };

  std::vector<model::Value> nodes_;
  ValueMap<Uppers> links_;
  ValueMap<Uppers> closure_;
};

class Hierarchy {
 public:
  explicit Hierarchy(const Axioms& axioms);

  [[nodiscard]] const Order& classes() const { return classes_; }
  // Each restriction with one that includes it, by their properties and fillers.
  using Inclusion = std::pair<const ClassExpression*, const ClassExpression*>;
  [[nodiscard]] const std::vector<Inclusion>& restrictions() const { return restrictions_; }

  void add_triples(model::Table& triples) const;

 private:
  void link_stated(Order& order, model::Value below, model::Value equivalent) const;
  void link_classes();
  void link_restrictions();
  [[nodiscard]] bool properties_include(const ClassExpression& lower, const ClassExpression& upper) const;

  const Axioms& axioms_;
  Order classes_;
  Order properties_;
  std::vector<Inclusion> restrictions_;
};

}  // namespace semcep::kb::entailment
