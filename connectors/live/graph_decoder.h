#pragma once

#include "connectors/live/decoder.h"

namespace semcep::connectors {

// Each payload is a document of TriG or N-Quads, unless they are the lines of one.
std::unique_ptr<Decoder> make_graph_decoder(const model::Schema& schema, LiveStream::Graphs graphs,
                                            model::TermTable& terms);

}  // namespace semcep::connectors
