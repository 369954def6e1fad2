#pragma once

#include <map>
#include <string>
#include <vector>

#include "patterns/compile.h"

namespace semcep::engine {

// For a call with these values of --param and --kb.
patterns::CompileOptions compile_options(const std::map<std::string, std::string>& params,
                                         const std::vector<std::string>& knowledge);

}  // namespace semcep::engine
