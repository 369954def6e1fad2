// Rewrites triple patterns onto the columns of mapped events, so that no triple is built.
//
// An event's own nodes occur in no other event and not in the knowledge. Triples that are linked through
// them, a star, therefore match within one event, and one look at its attributes answers them all.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "patterns/event_graph.h"
#include "sparql/analysis.h"

namespace semcep::reasoning {

struct Mapped {
  const patterns::GraphMapping* mapping = nullptr;
  std::size_t attributes = 0;

  [[nodiscard]] bool is_own_node(const sparql::Node& node) const {
    return node.is_variable() && node.slot >= attributes;
  }
};

// One way in which triples match the graph of an event. Its nodes are those of the mapping.
struct Fit {
  std::map<sparql::Slot, sparql::Node> bindings;
  std::vector<std::pair<sparql::Node, sparql::Node>> same;
  sparql::Slots bound;  // attributes
};

// None if there are too many.
std::optional<std::vector<Fit>> fits_of(const std::vector<sparql::TriplePattern>& triples,
                                        const Mapped& mapped);

struct Star {
  std::vector<sparql::TriplePattern> triples;
  bool may_be_known = false;  // then it is one triple, which the knowledge may have too
};

// `may_be_known` has a flag for each triple.
std::vector<Star> stars_of(const std::vector<sparql::TriplePattern>& triples,
                           const std::vector<bool>& may_be_known, const std::vector<Mapped>& streams);

}  // namespace semcep::reasoning
