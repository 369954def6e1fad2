#pragma once

#include "connectors/network/peer.h"
#include "engine/federation/wire.h"

namespace semcep::engine::federation {

// Whether a source is another node's stream.
bool is_node_url(const std::string& location);

// `semcep://host:port/stream`; docs/federation.md has the options.
struct NodeUrl {
  // Throws model::UsageError.
  explicit NodeUrl(const std::string& location);

  std::string shown;
  connectors::Peer peer;  // its resource is the route that is asked
  PushLevel level = PushLevel::kStatements;
  bool starts_at_end = false;
  bool skips_gaps = false;
};

}  // namespace semcep::engine::federation
