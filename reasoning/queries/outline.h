// How a query is evaluated, for `explain`.
#pragma once

#include <string>
#include <vector>

#include "reasoning/reasoner.h"

namespace semcep::reasoning {

// One operator of the dataflow.
struct OutlineStep {
  std::string action;               // such as `join` or `look up`
  std::string detail;               // what it works on, in SPARQL
  std::vector<std::size_t> inputs;  // earlier steps
  std::string fallback;             // why it is evaluated anew each time; empty if it is incremental
};

// Plans the query of that reasoner. The last step gives the answer.
std::vector<OutlineStep> outline_of_query(const Surroundings& surroundings, std::size_t reasoner);

}  // namespace semcep::reasoning
