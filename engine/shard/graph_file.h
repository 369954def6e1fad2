#pragma once

#include "engine/shard/file_pieces.h"
#include "patterns/program.h"

namespace semcep::engine::shard {

// The good events of a whole file of RDF, whose prefixes no place could keep. It moves `place` to the end.
// The graphs are numbered from `first_graph`. Failures throw model::DataError.
model::EventBatch read_graph_file(const File& file, FilePlace& place, const ReadBytes& read,
                                  const patterns::Stream& stream, std::uint64_t first_graph,
                                  const RunOptions& options, model::TermTable& terms);

}  // namespace semcep::engine::shard
