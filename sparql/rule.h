#pragma once

#include <string>
#include <vector>

#include "sparql/algebra.h"

namespace semcep::sparql {

// `head` holds wherever `body` and `filters` do. Slots are numbered from 0 to `width`, and those of the head
// occur in the body. No triple has a path, every predicate is a constant, and so is the object of an
// rdf:type.
struct Rule {
  TriplePattern head;
  std::vector<TriplePattern> body;
  std::vector<Expression> filters;
  std::size_t width = 0;
  std::string axiom;  // the one that it comes from, for explanations
};

}  // namespace semcep::sparql
