#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "model/byte_reader.h"
#include "model/term.h"

namespace semcep::rdf {

// kByContent is RDF/XML if the document starts as XML does, and else TriG, which includes Turtle and
// N-Triples.
enum class Syntax : std::uint8_t { kTurtle, kTrig, kNTriples, kNQuads, kRdfXml, kByContent };

// The subject and the object may be quoted triples (RDF-star).
// IRIs are absolute, and an xsd:string has no datatype. A blank node's label means something within one
// document alone, and need not be the one that was written.
struct Quad {
  model::TermView subject;
  model::TermView predicate;
  model::TermView object;
  std::optional<model::TermView> graph;  // none: the default graph
};

// The quad's texts are valid for the call alone.
using QuadSink = std::function<void(const Quad&)>;

struct Document {
  std::string name;  // for messages
  Syntax syntax = Syntax::kTrig;
  std::string base;
  // If set, a bad line of N-Triples, N-Quads or Turtle is no failure: this gets its `name:line: cause`, and
  // the sink none of its quads. A document that has only bad lines still fails.
  std::function<void(const std::string&)> on_skip;
};

// The syntax follows the extension, before any of compression. Where that says nothing, or as little as
// `.owl`, it is kByContent. The base is the file's own IRI. `-` is standard input.
Document document_at(const std::string& path);

// Streams the quads in written order. The first mistake throws a model::DataError that starts with
// `name:line:`, unless the document is no RDF at all; by then the sink has had the quads before it. What the
// sink throws passes through.
void read_quads(model::ByteReader& bytes, const Document& document, const QuadSink& sink);
void read_file(const std::string& path, const QuadSink& sink);

}  // namespace semcep::rdf
