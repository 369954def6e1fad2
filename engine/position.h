#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "model/time.h"

namespace semcep::engine {

// The place of an event in the order of a round. A complex event follows the input event or the deadline that
// brought it about, among those of that moment by statement.
struct Position {
  static constexpr std::uint64_t kDeadline = ~std::uint64_t{0};

  model::Time time = 0;
  std::uint64_t cause = 0;    // the stream and row of the input event, or kDeadline
  std::size_t statement = 0;  // counted from 1; 0 for an input event

  static Position of_input(model::Time time, std::size_t stream, std::uint32_t row) {
    return {time, std::uint64_t{stream} << 32 | row};
  }

  friend auto operator<=>(const Position&, const Position&) = default;
};

// For each stream of complex events, where each of a round's events stands.
using Positions = std::vector<std::vector<Position>>;

}  // namespace semcep::engine
