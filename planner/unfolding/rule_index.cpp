#include "planner/unfolding/rule_index.h"

namespace semcep::planner::unfolding {

void RuleIndex::add(const sparql::Rule& rule) {
  const auto add_to = [&](Uses& uses, const TriplePattern& triple) {
    uses.all.push_back({&rule, &triple});
    uses.by_symbol[symbol_of(triple).constant].push_back({&rule, &triple});
  };
  add_to(heads_, rule.head);
  for (const TriplePattern& premise : rule.body) add_to(premises_, premise);
}

const Node& RuleIndex::symbol_of(const TriplePattern& triple) const {
  return triple.predicate.constant == type_ ? triple.object : triple.predicate;
}

std::vector<RuleIndex::Use> RuleIndex::find(const Uses& uses, const TriplePattern& triple) const {
  std::vector<Use> found;
  const auto search = [&](const std::vector<Use>& candidates) {
    for (const Use& use : candidates) {
      if (may_match(*use.triple, triple)) found.push_back(use);
    }
  };
  const auto search_under = [&](model::Value symbol) {
    if (const auto list = uses.by_symbol.find(symbol); list != uses.by_symbol.end()) search(list->second);
  };
  const Node& symbol = symbol_of(triple);
  if (symbol.is_variable()) {
    search(uses.all);
  } else {
    if (symbol.constant.is_bound()) search_under(symbol.constant);
    search_under({});  // paths, and rdf:type as a link of one
  }
  return found;
}

}  // namespace semcep::planner::unfolding
