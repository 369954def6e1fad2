#pragma once

#include "kb/entailment/base.h"
#include "kb/entailment/rule_set.h"

namespace semcep::kb::entailment {

// As sparql::Graph::estimate, for the entailed triples. It asks the base a bounded number of times.
double estimate_entailed(RuleSet& rules, const Base& base, const Triple& pattern, bool subject_known,
                         bool object_known);

}  // namespace semcep::kb::entailment
