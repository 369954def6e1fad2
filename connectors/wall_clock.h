#pragma once

#include <chrono>

#include "model/time.h"

namespace semcep::connectors {

inline model::Time wall_clock() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace semcep::connectors
