#pragma once

#include "rdf/piece.h"

namespace semcep::rdf {

inline constexpr const char* kReadableSyntaxes =
    "Turtle, TriG, N-Triples, N-Quads (named .nq) and RDF/XML can be read";

// What the text so far means for the text that follows.
struct ParseState : Declarations {
  bool has_quads = false;
};

// `read_quads` for Turtle and its kin. A mistake in the text throws a Mistake. In Turtle and TriG the blank
// nodes without a label are b1, b2, ... (b1q, ... in quoted triples) in each call, and no written label comes
// out like that.
void parse_with_serd(model::ByteReader& bytes, const Document& document, ParseState& state,
                     const QuadSink& sink);

bool has_generated_label(const model::TermView& term);

}  // namespace semcep::rdf
