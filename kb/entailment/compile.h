// Axioms to rules: the prp-, cls- and cax- rules of OWL 2 RL, with the axioms filled in. A class expression
// is a class like any other, whose name is its blank node.
#pragma once

#include "kb/entailment/hierarchy.h"
#include "kb/ontology.h"

namespace semcep::kb::entailment {

// Adds the rules, the members of enumerations, and the warning about what is not used.
void compile(const Axioms& axioms, const Hierarchy& hierarchy, Ontology& ontology);

}  // namespace semcep::kb::entailment
