#pragma once

#include <string>
#include <vector>

#include "engine/run.h"

namespace semcep::engine {

// The files that a run would read: the program with all that it includes and names, the inputs with their
// patterns expanded, the knowledge and the plan.
std::vector<std::string> files_read_by(const RunOptions& options);

}  // namespace semcep::engine
