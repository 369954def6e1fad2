#pragma once

#include <string>

#include "rdf/reader.h"

namespace semcep::kb {

enum class Graphs : std::uint8_t { kKept, kMerged };

// Streams one commit of the store in `folder`: graph by graph, with each subject's triples together.
void dump_store(const std::string& folder, Graphs graphs, const rdf::QuadSink& sink);

}  // namespace semcep::kb
