// Brings a block into normal form, operator by operator (SPARQL 1.1, 18.5). OPTIONAL splits into the case
// with a match and the case without. Duplicates are not kept, since a block's solutions are a set.
#pragma once

#include <map>
#include <vector>

#include "planner/unfolding/event_facts.h"
#include "planner/unfolding/paths.h"

namespace semcep::planner::unfolding {

// The basic graph patterns that read the default graph, which has the event's triples.
std::vector<std::vector<TriplePattern>> default_graph_parts(Pattern pattern);

class Rewriter {
 public:
  // `outputs` are the variables of `block` that are read outside it.
  Rewriter(Pattern block, const sparql::Slots& outputs, const EventFacts& facts, PathRules& paths,
           const Containment& containment, Context& context);

  // `given` has the terms that are substituted in every scope: attributes, and in EXISTS the solution at
  // hand.
  Union rewrite(const Pattern& pattern, const Conjunction& given);
  // Whether a triple of the event can match in it.
  bool reads_event(const Pattern& pattern, const Conjunction& given);

 private:
  Union match(std::vector<TriplePattern> triples, const Conjunction& given);
  void match(Conjunction conjunction, const TriplePattern& written, const Conjunction& given, Union& found);
  Union rewrite_join(const Pattern& pattern, const Conjunction& given);
  Union rewrite_optional(const Pattern& pattern, const Conjunction& given);
  Union rewrite_minus(const Pattern& pattern, const Conjunction& given);
  Union rewrite_bind(const Pattern& pattern, const Conjunction& given);
  Union rewrite_values(const Pattern& pattern, const Conjunction& given);
  Union rewrite_select(const Pattern& pattern, const Conjunction& given);
  Union seal(const Pattern& pattern, const Conjunction& given);

  Union filtered(Union alternatives, const std::vector<Expression>& filters);
  void apply(Conjunction conjunction, const Expression& filter, Union& found);
  // Adds `conjunction` under the condition that none of `matches` holds.
  void exclude(Conjunction conjunction, Union matches, Union& found);
  // The solutions of an EXISTS, whose variables start at `first_own`.
  Union rewrite_exists(const Pattern& pattern, const Conjunction& outer, Slot first_own);
  Expression in_terms_of(Expression expression, const Conjunction& conjunction);
  Union witnesses(Union alternatives) const;
  // The variables of a part of the block that nothing outside it reads.
  [[nodiscard]] sparql::Slots private_to(Pattern part) const;

  const EventFacts& facts_;
  PathRules& paths_;
  const Containment& containment_;
  Context& context_;
  std::map<Slot, std::size_t> uses_;
};

}  // namespace semcep::planner::unfolding
