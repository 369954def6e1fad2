#pragma once

#include <set>

#include "patterns/binder/context.h"
#include "patterns/rules.h"

namespace semcep::patterns::binder {

// Tells what each atom of a block stands for, and lists that among the context's predicates.
class Predicates {
 public:
  Predicates(Context& context, RuleContext& block, const std::vector<syntax::Rule>& rules);

  std::size_t of(const syntax::RuleAtom& atom);
  void warn_of_those_never_concluded();

 private:
  Predicate unqualified(const syntax::RuleAtom& atom);
  Predicate qualified(const syntax::RuleAtom& atom, const std::string& other);
  // False if no such atom has this many arguments.
  bool fit_to_events(Predicate& predicate, Source source) const;
  void report_arity(const Predicate& predicate, Source source);
  [[nodiscard]] bool is_shown_atom(const Context::Symbol& symbol) const;

  Context& context_;
  RuleContext& block_;
  std::set<std::pair<std::string, std::size_t>> heads_;
};

}  // namespace semcep::patterns::binder
