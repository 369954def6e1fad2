#pragma once

#include <string>
#include <vector>

namespace semcep::engine {

// For RunOptions::emit: all is emitted, and a program that only declares streams is no mistake. No command
// line can spell it.
inline const std::vector<std::string> kEmitIfAny{std::string(1, '\0')};

}  // namespace semcep::engine
