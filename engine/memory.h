#pragma once

#include <cstddef>

#include "model/diagnostic.h"

namespace semcep::engine {

// The runs and matches need more than --max-memory allows.
struct TooManyRuns : model::DataError {
  using DataError::DataError;
};

// Half of the memory of the machine, or of the limit of this process or its container where that is less.
std::size_t default_max_memory();

}  // namespace semcep::engine
