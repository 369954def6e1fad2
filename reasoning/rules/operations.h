// The body of an add, remove or update sees the beliefs from before the changes of its point. So what it
// reads is derived a second time, from the facts that were stored so far.
#pragma once

#include <map>
#include <set>

#include "reasoning/rules/writer.h"

namespace semcep::reasoning {

// For the context whose clauses are those from `first` on. `stored` has each of its stored relations with
// what was stored so far, and `operations` the heads of its operations.
void let_operations_see_the_past(Writer& writer, std::size_t first, std::map<RelationId, RelationId> stored,
                                 const std::set<RelationId>& operations);

}  // namespace semcep::reasoning
