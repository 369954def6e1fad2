// A windowed query as the text of plain LARS rules, after Dao-Tran, Beck and Eiter, "Towards Comparing RDF
// Stream Processing Semantics".
#pragma once

#include <set>
#include <string>
#include <vector>

#include "patterns/query.h"

namespace semcep::patterns {

struct RuleSetting {
  const Program& program;
  const model::TermTable& terms;
  std::vector<std::string> knowledge;  // the names of its sources, with an empty one for an unnamed source
};

// Both functions throw Untranslatable, of rule_writer.h.

// Statements that can follow the program. They show one predicate, which holds for the distinct rows of the
// query's latest evaluation.
std::string query_as_rules(const Reasoner& statement, const RuleSetting& setting);

// Rules for a block: each solution of a CONSTRUCT is a hypothesis of that weight, which concludes its
// triples. The predicates that they add to `taken` begin with the weight's name.
std::string construct_as_soft_rule(const Reasoner& statement, const std::string& weight,
                                   const RuleSetting& setting, std::set<std::string>& taken);

// `name` as a word of rules: with `_` for what no word can hold.
std::string as_word(std::string_view name);

}  // namespace semcep::patterns
