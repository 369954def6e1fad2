#pragma once

#include <span>

#include "model/term_table.h"
#include "sparql/function.h"

namespace semcep::sparql {

// Any function but the binary operators, REGEX, REPLACE and those that may skip an argument.
// `constant` is that of its Expression. BNODE(label) may get a second argument, a node that stands for the
// solution at hand: the same two then give the same node.
model::Value call(Function function, std::span<const model::Value> arguments, model::Value constant,
                  model::TermTable& terms);

constexpr bool differs_each_time(Function function) {
  return function == Function::kRand || function == Function::kUuid || function == Function::kStrUuid ||
         function == Function::kBnode;
}

// A blank node that no other term of this process is.
model::Value fresh_blank(model::TermTable& terms);

}  // namespace semcep::sparql
