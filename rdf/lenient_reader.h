#pragma once

#include "rdf/serd_parser.h"

namespace semcep::rdf {

// `read_quads` for a document that has `on_skip`. Serd's own lax mode loses good lines and alters bad ones,
// so this reads strictly: many lines at a time, and where that fails, one statement at a time.
void read_leniently(model::ByteReader& bytes, const Document& document, ParseState& state,
                    const QuadSink& sink);

}  // namespace semcep::rdf
