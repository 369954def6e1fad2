#pragma once

#include <cstdint>
#include <span>

#include "model/value.h"

namespace semcep::model {

// One event, apart from its batch.
struct EventView {
  std::size_t stream = 0;
  std::int64_t number = 0;  // in its stream, from 0
  std::span<const Value> attributes;
};

}  // namespace semcep::model
