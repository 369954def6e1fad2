#include "rdf/reader.h"

#include <filesystem>

#include "model/iri.h"
#include "model/text.h"
#include "rdf/head.h"
#include "rdf/lenient_reader.h"
#include "rdf/serd_parser.h"
#include "rdf/xml_reader.h"

namespace semcep::rdf {
namespace {

std::string extension_of(const std::string& path) {
  const std::filesystem::path name = model::lowered(path);
  const bool compressed =
      name.extension() == ".gz" || name.extension() == ".bz2" || name.extension() == ".zst";
  return compressed ? name.stem().extension() : name.extension();
}

}  // namespace

Document document_at(const std::string& path) {
  Document document{.name = path == "-" ? "standard input" : path,
                    .syntax = Syntax::kByContent,
                    .base = model::file_iri(path)};
  const std::string extension = extension_of(path);
  if (extension == ".ttl") document.syntax = Syntax::kTurtle;
  if (extension == ".trig") document.syntax = Syntax::kTrig;
  if (extension == ".nt") document.syntax = Syntax::kNTriples;
  if (extension == ".nq" || extension == ".tql") document.syntax = Syntax::kNQuads;
  return document;
}

void read_quads(model::ByteReader& bytes, const Document& document, const QuadSink& sink) {
  Head head(bytes);
  if (document.syntax == Syntax::kRdfXml || (document.syntax == Syntax::kByContent && head.is_xml())) {
    return read_rdf_xml(head, document, sink);
  }
  ParseState state{{.base = document.base}};
  try {
    if (document.on_skip && document.syntax != Syntax::kTrig)
      return read_leniently(head, document, state, sink);
    parse_with_serd(head, document, state, sink);
  } catch (const Mistake&) {
    const auto format = head.foreign_format();
    if (!format || state.has_quads || !state.prefixes.empty()) throw;
    throw model::DataError(document.name + " cannot be read as RDF: it looks like " + std::string(*format),
                           kReadableSyntaxes);
  }
}

void read_file(const std::string& path, const QuadSink& sink) {
  read_quads(*model::open_bytes(path), document_at(path), sink);
}

}  // namespace semcep::rdf
