#pragma once

#include <optional>
#include <string>

#include "tests/twin/scenario.h"

namespace semcep::twin {

// The JSON Lines that the language asks for, or nothing where brute force would take too long.
std::optional<std::string> answer_of(const Scenario& scenario);

}  // namespace semcep::twin
