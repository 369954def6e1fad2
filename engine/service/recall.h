#pragma once

#include "engine/service/event_record.h"
#include "engine/service/match_ring.h"

namespace semcep::engine::service {

// Finds a match again among the recorded events, and says as JSON why it came about. `options` are those of
// its revision. Throws Refusal, model::Error and model::Stopped.
std::string recall(const KeptMatch& match, const EventRecord& record, const RunOptions& options);

}  // namespace semcep::engine::service
