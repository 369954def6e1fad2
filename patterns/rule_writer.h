// SPARQL's algebra as the text of rules, after Polleres, "From SPARQL to rules (and back)". A pattern becomes
// a body, and rules for the predicates that this needs. Solutions are sets, and `#unbound` fills their gaps.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "sparql/analysis.h"
#include "sparql/printer.h"

namespace semcep::patterns {

// Its message names the part of a query for which no rules are written, such as "an aggregate".
struct Untranslatable : std::runtime_error {
  Untranslatable(const std::string& part, model::Span place) : std::runtime_error(part), span(place) {}
  model::Span span;
};

// An atom, which has no brackets if it has no arguments.
std::string applied(const std::string& predicate, const std::vector<std::string>& arguments);
// `wanted`, or that with a number, which it adds to `taken`.
std::string take_name(std::set<std::string>& taken, const std::string& wanted);

// Each method may throw Untranslatable.
class RuleWriter {
 public:
  using Literals = std::vector<std::string>;
  using Terms = std::array<std::string, 3>;

  struct Body {
    Literals literals;
    sparql::Slots slots;
    sparql::Slots certain;   // never `#unbound`
    sparql::Slots computed;  // by a BIND among the literals
    std::string predicate;   // if the body is just its atom, with `slots` as the arguments

    void add(std::string literal) {
      literals.push_back(std::move(literal));
      predicate.clear();
    }
  };

  // The literal that matches a triple, spelled as `terms`. `graph` is the GRAPH or SERVICE around it, if any.
  using Matcher = std::function<std::string(const sparql::Pattern* graph, const sparql::TriplePattern& triple,
                                            const Terms& terms)>;

  struct Options {
    const model::TermTable& terms;
    const sparql::Prologue& prologue;  // under which the rules will be read
    std::set<std::string>& taken;      // names that no predicate may have
    std::string prefix;                // of each predicate
    model::Span span;                  // of the query
    Matcher match;
  };

  RuleWriter(const sparql::Variables& variables, Options options);

  Body solutions(const sparql::Select& select);
  // The same solutions, as one atom.
  Body named(Body body, const std::string& name = "part");
  // Rules for `predicate(S, P, O)`, which holds for the triples that a template makes of the solutions.
  void construct(const std::string& predicate, const std::vector<sparql::TriplePattern>& triples,
                 const Body& body);
  // `#unbound` stands for each slot that `body` lacks.
  [[nodiscard]] std::string head(const std::string& predicate, const std::vector<sparql::Slot>& slots,
                                 const Body& body) const;

  std::string new_predicate(const std::string& name);
  void rule(const std::string& head, const Literals& body);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  using Pattern = sparql::Pattern;
  using Expression = sparql::Expression;
  using Slot = sparql::Slot;
  using Slots = sparql::Slots;
  using Renaming = std::map<Slot, Slot>;

  // A join. Where one side may lack a shared variable, that side's value has a slot of its own.
  struct Pair {
    Body body;
    Renaming left;
    Renaming right;
  };

  Body translate(const Pattern& pattern);
  Body triples(const Pattern& pattern);
  Body values(const Pattern& pattern);
  Body either(const std::string& name, const std::vector<Body>& branches);
  Body optional(const Pattern& pattern);
  Body minus(const Pattern& pattern);
  Body bind(const Pattern& pattern);
  Body subquery(const Pattern& pattern);
  Body input_of_filter(const Pattern& filter);

  Pair pair(Body left, Body right);
  Body join(Body left, Body right);
  void filter(Body& body, const std::vector<Expression>& conditions);
  void extend(Body& body, Slot slot, const Expression& value);
  std::string exists(Body& body, const Pattern& pattern);
  std::string witness(const std::string& name, const Slots& key, const Body& body, const Renaming& renaming);
  void prepare(Body& body, Expression& expression);
  std::string spelled(Body& body, Expression expression);
  [[nodiscard]] bool is_independent(const Slots& read, const Body& body) const;
  void require_independent(const Slots& read, const Body& body, model::Span span) const;

  enum class Side : std::uint8_t { kHead, kBody };
  std::string term(const sparql::Node& node, Side side, Literals& literals);
  Slot new_slot(const std::string& name);
  [[nodiscard]] std::string atom(const std::string& predicate, const Slots& slots,
                                 const Renaming& renaming = {}) const;
  [[nodiscard]] sparql::PrintStyle style() const;

  const sparql::Variables& variables_;
  Options options_;
  std::vector<std::string> names_;  // by slot, with their `?`
  std::set<std::string> taken_variables_;
  const Pattern* graph_ = nullptr;
  Slots outer_;  // what the EXISTS at hand is given
  std::string text_;
};

}  // namespace semcep::patterns
