// RULES blocks are bound one by one, and linked once all are known, since a context may read a later one.
#pragma once

#include "patterns/binder/context.h"
#include "patterns/rules.h"

namespace semcep::patterns::binder {

// Its Reasoner and the producers of its #shows are in the program, but it is not yet linked.
struct RuleDraft {
  RuleContext context;
  model::Duration clock = 0;
  std::size_t reasoner = 0;
  std::vector<std::pair<std::size_t, Rules::Output>> outputs;  // with their producers
  std::vector<syntax::Name> delayed;
};

RuleDraft bind_rule_block(Context& context, const syntax::RuleBlock& block);

// Adds a producer for the changes of a predicate, and returns its number.
std::size_t add_output(Context& context, RuleDraft& draft, Rules::Output output, const std::string& name,
                       model::Span span);

// Makes one Reasoner of the contexts of each cycle, with one wording.
void link_contexts(Context& context, std::vector<RuleDraft> drafts, std::vector<std::string>& wordings);

}  // namespace semcep::patterns::binder
