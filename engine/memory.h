#pragma once

#include <cstddef>

namespace semcep::engine {

// Half of the memory of the machine, or of the limit of this process or its container where that is less.
std::size_t default_max_memory();

}  // namespace semcep::engine
