#pragma once

#include "enrichment/history.h"
#include "enrichment/key_cache.h"
#include "enrichment/questions.h"

namespace semcep::enrichment {

// Takes distinct keys through the plan of `record`, to which it adds the work done, and gives a verdict on
// each.
// Without `joins_steps`, subgraphs that join another step rule nothing out.
std::vector<Verdict> run_plan(const planner::Group& group, const model::Table& keys, Questions& questions,
                              PlanRecord& record, bool joins_steps);

}  // namespace semcep::enrichment
