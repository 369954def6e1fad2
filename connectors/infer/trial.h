#pragma once

#include <string>
#include <vector>

#include "connectors/infer.h"

namespace semcep::connectors {

inline constexpr std::string_view kUsualTimeProperty = "http://www.w3.org/ns/prov#generatedAtTime";

// Reads the files as a run would with the inferred stream, and adds what came of it.
// Throws model::DataError if a run could not skip a fault.
void try_stream(const std::vector<std::string>& files, Inference& inference);

}  // namespace semcep::connectors
