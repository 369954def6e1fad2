#pragma once

#include <memory>

#include "engine/embed/table.h"
#include "model/schema.h"

struct ArrowArrayStream;

namespace semcep::engine {

// Takes all batches of `stream`, and releases them when it is destroyed. Throws model::DataError if the
// stream fails, or if a column is missing or of a type that cannot be read.
std::unique_ptr<Table> read_arrow(ArrowArrayStream& stream, const model::Schema& schema);

}  // namespace semcep::engine
