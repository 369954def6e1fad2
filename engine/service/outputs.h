// Where the matches of a revision go: to its subscribers, and to the connectors that it has asked for.
#pragma once

#include "connectors/sink.h"
#include "engine/service/match_ring.h"

namespace semcep::engine::service {

// A checkpoint holds the state of each under its name, so outputs may come and go between revisions. It
// borrows `ring`.
std::unique_ptr<connectors::Sink> open_outputs(MatchRing& ring, std::shared_ptr<const Revision> revision,
                                               const std::vector<std::string>& urls,
                                               const std::vector<model::ResultSchema>& schemas,
                                               connectors::SinkOptions options,
                                               const model::TermTable& terms);

}  // namespace semcep::engine::service
