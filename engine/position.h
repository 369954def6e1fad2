#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "model/time.h"

namespace semcep::engine {

// The place of an event in the order of a round. What a statement reports follows the input event or the
// deadline that brought it about, among the rows of that moment by producer.
struct Position {
  model::Time time = 0;
  std::uint64_t cause = 0;   // the stream and row of the input event, or model::kBeforeEvents or kAfterEvents
  std::size_t producer = 0;  // counted from 1; 0 for an input event

  static Position of_input(model::Time time, std::size_t stream, std::uint32_t row) {
    return {time, std::uint64_t{stream + 1} << 32 | row};
  }

  friend auto operator<=>(const Position&, const Position&) = default;
};

// For each stream of a producer, where each of a round's events stands.
using Positions = std::vector<std::vector<Position>>;

}  // namespace semcep::engine
