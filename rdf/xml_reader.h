#pragma once

#include "rdf/reader.h"

namespace semcep::rdf {

// `read_quads` for RDF/XML. It opens no other file and no connection. Threads take turns in it.
void read_rdf_xml(model::ByteReader& bytes, const Document& document, const QuadSink& sink);

}  // namespace semcep::rdf
