// Makes the graph of a mapped stream virtual: what a block asks of it becomes tests of attributes, and
// look-ups of the entailed knowledge alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "patterns/conditions.h"
#include "sparql/rule.h"

namespace semcep::planner {

struct Unfolding {
  // An event meets the condition if it meets one of these; with none it never does. They read no event's
  // graph, and have the condition's source and outputs. There are several only where there are no outputs.
  std::vector<patterns::Condition> alternatives;
  // Not empty where it cannot be unfolded: why, in words for `explain`. The block is then evaluated for each
  // event.
  std::string obstacle;
};

// `condition` is on `stream`, which has a mapping. New slots, for attributes and hidden variables, are added
// to `variables`.
Unfolding unfold(const patterns::Condition& condition, const patterns::Stream& stream,
                 sparql::Variables& variables, const std::vector<sparql::Rule>& rules,
                 model::TermTable& terms);

}  // namespace semcep::planner
