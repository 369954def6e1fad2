// The graphs of a stream's events, mapped or read as RDF, in one form: a shape, and the terms that fill it.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/packed_graph.h"
#include "model/table.h"
#include "patterns/program.h"

namespace semcep::patterns {

// A term that varies from event to event. Most IRIs of an RDF stream come once, and are never interned.
struct Filler {
  Filler() = default;
  explicit Filler(std::string_view text) : iri(text), fingerprint(std::hash<std::string_view>()(text)) {}
  Filler(model::Value term, const model::TermTable& terms)
      : value(term),
        fingerprint(term.is_interned() ? std::hash<std::string_view>()(terms.text(term)) : term.hash()) {}

  [[nodiscard]] model::Kind kind() const { return iri.empty() ? value.kind() : model::Kind::kIri; }
  model::Value interned(model::TermTable& terms) {
    if (!iri.empty() && !value.is_bound()) value = terms.iri(iri);
    return value;
  }

  model::Value value;
  std::string_view iri;
  std::uint64_t fingerprint = 0;  // the same for the same term, whatever its id
  bool is_mentioned = false;      // by the knowledge or the program; for the caller to set
};

// Its nodes are numbered: the fillers, the blank nodes, the constants, and then the quoted triples.
struct Shape {
  model::Value packed;                   // unbound for a mapping
  std::vector<model::TermView> fillers;  // of an RDF stream, without their texts
  std::size_t filler_count = 0;
  std::size_t blank_count = 0;
  std::vector<model::Value> constants;
  std::vector<model::GraphShape::Triple> quoted;  // each of earlier nodes
  std::vector<model::GraphShape::Triple> triples;
  std::uint32_t event_node = 0;
};

struct EventGraph {
  const Shape* shape = nullptr;
  std::uint64_t number = 0;
  std::size_t first_filler = 0;
};

class EventGraphs {
 public:
  EventGraphs(const Stream& stream, model::TermTable& terms);

  // Appends the event's fillers. `attributes` ends with its number if the stream is mapped.
  EventGraph read(std::span<const model::Value> attributes, std::vector<Filler>& fillers);
  // Whether no two fillers of an event are one term, and none is a constant of its shape.
  [[nodiscard]] bool has_distinct_fillers() const { return !is_mapped_; }

  model::Value blank(const EventGraph& event, std::size_t index);
  // The term of each node of the shape.
  std::vector<model::Value> nodes(const EventGraph& event, std::span<Filler> fillers);
  // Replaces `triples` by those of the event, each once and in their order.
  void list_triples(const EventGraph& event, std::span<Filler> fillers, model::Table& triples);

  [[nodiscard]] std::size_t memory() const { return memory_; }
  void forget();
  // For a caller that keeps no EventGraph.
  void limit_memory() {
    if (memory_ > std::size_t{16} << 20) forget();
  }
  void mark(model::LiveTerms& live) const;

 private:
  void map(const GraphMapping& mapping, std::size_t attribute_count);
  const Shape& unpacked(model::Value packed);

  model::TermTable& terms_;
  std::string label_start_;
  bool is_mapped_;
  Shape mapped_;
  std::vector<std::size_t> mapped_attributes_;  // for each filler
  boost::unordered_flat_map<model::TermId, std::unique_ptr<Shape>> shapes_;
  std::size_t memory_ = 0;
};

}  // namespace semcep::patterns
