// From the rules of contexts that are evaluated together to one PlainProgram.
#pragma once

#include <map>

#include "reasoning/rules/plain.h"

namespace semcep::reasoning {

struct Lowered {
  PlainProgram program;
  std::map<std::pair<std::size_t, std::size_t>, RelationId> beliefs;  // by context and predicate
};

// Those of `contexts` read each other directly, unless there is a DELAY between them and no `feedback`.
// `observed` are the predicates that others read, by context. The result borrows from `rules`.
Lowered lower(const patterns::Rules& rules, const std::vector<std::size_t>& contexts, bool feedback,
              const std::vector<std::pair<std::size_t, std::size_t>>& observed);

}  // namespace semcep::reasoning
