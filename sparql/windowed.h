// Continuous queries as RSP-QL, C-SPARQL and CQELS-QL write them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sparql/parser.h"

namespace semcep::sparql {

// The property of `subject @ time`.
inline constexpr std::string_view kAt = "urn:semcep:at";

// RSTREAM, ISTREAM and DSTREAM.
enum class StreamOperator : std::uint8_t { kRelation, kInsertions, kDeletions };

struct WindowSize {
  enum class Unit : std::uint8_t { kTime, kTriples, kEvents };
  Unit unit = Unit::kTime;
  std::int64_t length = 0;
  model::Duration step = 0;  // 0 if it has none
  std::int64_t stride = 1;   // a count window moves on by this many at once
};

struct WrittenWindow {
  enum class Scope : std::uint8_t { kDefaultGraph, kNamedGraph, kGroup };
  Scope scope = Scope::kDefaultGraph;
  Node name;    // of a kNamedGraph
  Node stream;  // an IRI, or a name as a string
  WindowSize size;
  std::optional<Node> time;  // `STREAM <s> @ ?time`
  model::Span span;
};

// `WINDOW name { }` is a kGraph. So is `STREAM <s> [...] { }`, whose name is its window's number.
struct WindowedQuery {
  Query query;
  std::optional<StreamOperator> reports;  // as in `SELECT ISTREAM`
  std::vector<WrittenWindow> windows;
  std::vector<Node> window_names;  // those that follow WINDOW in the pattern
  std::vector<Node> from;          // with their places
  model::Span span;
};

// It may declare prefixes of its own, and has its own variables. Otherwise as parse_block.
WindowedQuery parse_windowed_query(const ParseContext& context, std::size_t& offset);

}  // namespace semcep::sparql
