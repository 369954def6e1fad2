#pragma once

#include <string>
#include <vector>

#include "model/term_table.h"
#include "sparql/rule.h"

namespace semcep::kb {

// The axioms of a program's ONTOLOGY files. Its terms are interned when it is read, so read it before
// `pin_all`.
struct Ontology {
  std::vector<sparql::Rule> rules;
  model::Table triples{3};  // those of the files, and what follows from them about classes and properties
  std::vector<std::string>
      warnings;  // whole messages: axioms that are not used, imports that are not fetched
};

// Throws model::DataError.
Ontology read_ontology(const std::vector<std::string>& files, model::TermTable& terms);

}  // namespace semcep::kb
