#pragma once

#include "kb/knowledge.h"
#include "planner/cost.h"

namespace semcep::enrichment {

planner::Prices prices_of(const kb::Knowledge& knowledge);

// What the knowledge's own counts say about a group, with every key taken as equally likely.
// The figures about the stream are left as they are by default.
planner::Statistics statistics_of(const planner::Group& group, const kb::Knowledge& knowledge);

}  // namespace semcep::enrichment
