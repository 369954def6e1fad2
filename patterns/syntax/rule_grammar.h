#pragma once

#include "patterns/syntax/rule_tree.h"
#include "sparql/parser.h"

namespace semcep::patterns::syntax {

// Planning takes time with the cube of the number of its parts.
inline constexpr std::size_t kLongestBody = 100;

// Both throw model::SyntaxError. The first reads `{ rules }` at `offset`, and moves past it.
RuleList parse_rule_block(const sparql::ParseContext& context, std::size_t& offset);
// Appends all rules of the context's text.
void parse_rules(const sparql::ParseContext& context, RuleList& list);

}  // namespace semcep::patterns::syntax
