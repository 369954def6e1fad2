// Rules as they are written. Terms are SPARQL expressions over the rule's variables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "patterns/rules.h"

namespace semcep::patterns::syntax {

// `term`, or `term .. last`
struct RuleTerm {
  sparql::Expression term;
  std::optional<sparql::Expression> last;
};

struct RuleAtom {
  sparql::Node other;  // before `::`: an IRI, or a name as a string
  std::string name;
  std::vector<RuleTerm> arguments;
  std::optional<RuleTerm> time;
  model::Span span;
};

struct RuleLiteral {
  RuleAtom atom;
  bool negated = false;
  RuleWindow::Op op = RuleWindow::Op::kNone;
  sparql::Node length;  // a duration, or a number of points or events
  bool counts_events = false;
};

struct Comparison {
  RuleTerm left;
  sparql::Function op{};
  RuleTerm right;
};

struct Rule {
  std::optional<RuleAtom> head;
  patterns::Rule::Effect effect = patterns::Rule::Effect::kConclude;
  std::optional<sparql::Expression> weight;
  std::vector<RuleLiteral> literals;
  std::vector<Comparison> comparisons;
  std::vector<Test> tests;  // FILTER and BIND
  sparql::Variables variables;
};

struct Show {
  std::string predicate;
  std::size_t arity = 0;
  std::string name;
  model::Span span;
};

struct RuleList {
  std::size_t begin = 0;  // where its brace stands
  std::vector<Rule> rules;
  std::vector<Show> shows;
  std::string wording;  // as in patterns/wording.h
};

}  // namespace semcep::patterns::syntax
