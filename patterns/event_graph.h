// The graph that an event carries, which its step's block reads together with the knowledge.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sparql/algebra.h"

namespace semcep::patterns {

// Two triples of the engine's own, by which blocks stay plain SPARQL. Only a pattern that spells out this
// predicate and one of these objects meets them, and no axiom applies to them.
inline constexpr std::string_view kRole = "urn:semcep:role";
inline constexpr std::string_view kEventNode = "urn:semcep:event-node";  // `?alias kRole kEventNode`
inline constexpr std::string_view kSubject = "urn:semcep:subject";       // each subject of the event's graph

// `AS e { ... }`. With n attributes, slot i < n is attribute i, slot n is the event's node, and those up to
// `width` are its other blank nodes. All these nodes are new for each event. A triple with an unbound
// attribute is left out.
struct GraphMapping {
  std::vector<sparql::TriplePattern> triples;
  std::size_t width = 0;
};

// `RDF [<stream>] [TIME property]`. The schema has `time`, then kHiddenGraphColumns attributes that no
// program can name and no output shows, in which the reader passes the graph on.
struct GraphInput {
  static constexpr std::size_t kHiddenGraphColumns = 2;
  std::string stream_iri;
  std::string time_property;
};

}  // namespace semcep::patterns
