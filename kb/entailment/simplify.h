#pragma once

#include "kb/ontology.h"

namespace semcep::kb::entailment {

// Drops the rules that say nothing new, and replaces a class that has no name by its definitions wherever
// that makes the rules no more. What is entailed about all that has a name stays the same.
void simplify(Ontology& ontology, model::TermTable& terms);

}  // namespace semcep::kb::entailment
