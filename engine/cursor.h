#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "enrichment/selection.h"

namespace semcep::engine {

// A place among the events of a round that are selected for one step, in one stream.
struct Cursor {
  static constexpr std::uint32_t kEnd = ~std::uint32_t{0};
  static constexpr enrichment::Selected kPastTheEnd{kEnd};

  const enrichment::Selection* selection = nullptr;
  std::size_t stream = 0;
  std::size_t step = 0;
  const std::vector<std::size_t>* columns = nullptr;  // as in cep::Offer
  bool is_offered = false;                            // else these events only count

  std::uint32_t row = kEnd;
  const enrichment::Selected* next = nullptr;
  const enrichment::Selected* end = nullptr;

  // For narrowing them, which comes before the first `move_to`.
  [[nodiscard]] std::span<const enrichment::Selected> events() const { return {next, end}; }
  void set_events(std::span<const enrichment::Selected> events) {
    next = events.data();
    end = next + events.size();
  }

  void move_to(const enrichment::Selected* place) {
    next = place == end ? &kPastTheEnd : place;
    row = next->row;
  }
};

}  // namespace semcep::engine
