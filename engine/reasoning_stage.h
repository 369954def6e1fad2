#pragma once

#include <memory>

#include "engine/stage.h"
#include "enrichment/enricher.h"
#include "reasoning/reasoner.h"

namespace semcep::engine {

// A query or rules, fed the events of their sources in order.
std::unique_ptr<Stage> make_reasoning_stage(const reasoning::Surroundings& surroundings,
                                            const planner::Demand& demand,
                                            const planner::ReasonerDemand& wanted,
                                            enrichment::Enricher& enricher, Stage::Output output);

}  // namespace semcep::engine
