#pragma once

#include "connectors/live/decoder.h"

namespace semcep::connectors {

// Each payload is JSON (an object, an array or lines) or rows of CSV.
std::unique_ptr<Decoder> make_text_decoder(const model::Schema& schema, model::TermTable& terms);

}  // namespace semcep::connectors
