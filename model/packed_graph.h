// An event's graph as two strings, which can be sorted, spilled and reclaimed like any attribute: its shape,
// which repeats from event to event, and the terms that vary. Checkpoints hold this form.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/term.h"

namespace semcep::model {

// The attributes of an RDF stream that hold the two strings. The first is the time.
inline constexpr std::size_t kShapeColumn = 1;
inline constexpr std::size_t kVaryingTermsColumn = 2;

// Predicates, classes, datatypes and languages are part of the shape.
struct GraphShape {
  // Different nodes are different terms. A blank node has no label, and does not vary. Nor does a quoted
  // triple, which has no text: it is made of earlier nodes.
  using Triple = std::array<std::uint32_t, 3>;
  struct Node {
    TermView term;  // without its text if that varies
    bool varies = false;
    Triple parts{};
  };

  std::vector<Node> nodes;  // the first is the graph's name
  std::vector<Triple> triples;
};

// The result borrows from `packed`.
GraphShape unpack_shape(std::string_view packed);

class VaryingTerms {
 public:
  explicit VaryingTerms(std::string_view packed);

  // No other event of the stream has it.
  [[nodiscard]] std::uint64_t event_number() const { return event_number_; }
  // The text of the next node that varies.
  std::string_view next();

 private:
  std::string_view rest_;
  std::uint64_t event_number_;
};

// Packs one graph after another, and keeps its memory.
class GraphPacker {
 public:
  void start(const TermView& name);
  void add(const TermView& subject, const TermView& predicate, const TermView& object);
  void finish(std::uint64_t event_number);

  [[nodiscard]] std::string_view shape() const { return shape_; }
  [[nodiscard]] std::string_view varying_terms() const { return varying_terms_; }

 private:
  struct Node {
    TermType type = TermType::kIri;
    bool fixed = false;
    std::string text;
    std::string datatype;
    std::string language;
    GraphShape::Triple parts{};

    [[nodiscard]] TermView view() const { return {type, text, datatype, language}; }
  };

  GraphShape::Triple nodes_of(const TermView& subject, const TermView& predicate, const TermView& object);
  std::uint32_t node_of(TermView term, bool fixed);
  std::uint32_t find_or_number(const TermView& term);

  std::vector<Node> nodes_;
  std::uint32_t node_count_ = 0;
  std::unordered_map<std::string, std::uint32_t> later_nodes_;  // the first few are searched in turn
  std::vector<GraphShape::Triple> triples_;
  std::string language_;
  std::string shape_;
  std::string varying_terms_;
};

}  // namespace semcep::model
