// A windowed query, in the one form that all three dialects become.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "patterns/program.h"
#include "sparql/windowed.h"

namespace semcep::patterns {

// With sparql::kAt, the properties in a graph of times. `subject kAt time` holds for each subject and each
// quoted triple of an event's graph, and `quoted kAssertedAt time` for the triples alone.
inline constexpr std::string_view kAssertedAt = "urn:semcep:asserted-at";

struct QueryWindow {
  std::size_t source = 0;  // of the Reasoner
  sparql::WindowSize size;
  std::optional<GraphMapping> mapping;  // for a stream that has no graphs of its own
  std::string text;                     // as it is written
};

// The triples of some windows as one set, or the times of these.
struct WindowGraph {
  std::vector<std::size_t> windows;
  bool holds_times = false;

  friend bool operator==(const WindowGraph&, const WindowGraph&) = default;
};

struct Query {
  // Triples that read one of `graphs` stand by themselves in a kGraph, whose name is its number. All others
  // read the knowledge.
  sparql::Query body;
  sparql::StreamOperator reports = sparql::StreamOperator::kRelation;
  std::vector<QueryWindow> windows;
  std::vector<WindowGraph> graphs;          // the first also has the knowledge's default graph
  std::vector<model::Duration> steps;       // none if it is evaluated after each event
  std::vector<sparql::Node> static_graphs;  // the IRIs after FROM and GRAPH
  bool needs_default_knowledge = false;

  [[nodiscard]] bool is_pulled() const { return !steps.empty(); }
};

// The graph of windows that a pattern enters, if it does.
inline std::optional<std::size_t> window_graph_of(const sparql::Pattern& pattern) {
  if (pattern.op != sparql::Pattern::Op::kGraph || pattern.name.constant.kind() != model::Kind::kInteger)
    return std::nullopt;
  return pattern.name.constant.as_integer();
}

}  // namespace semcep::patterns
