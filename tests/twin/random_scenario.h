#pragma once

#include <cstdint>

#include "tests/twin/scenario.h"

namespace semcep::twin {

// A valid program with a few events, drawn from small domains so that ties and matches are common.
Scenario random_scenario(std::uint64_t seed);

}  // namespace semcep::twin
