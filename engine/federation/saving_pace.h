#pragma once

#include <algorithm>
#include <cstdint>

namespace semcep::engine::federation {

// When the state of pushed statements is saved, by offsets in the stream's log. A state may be as large as
// the events in a window, so it waits for many times its size to have passed.
class SavingPace {
 public:
  struct Rate {
    std::size_t bytes_for_each = 1;            // byte of the last state
    std::size_t most_bytes = ~std::size_t{0};  // since the events after that must still be in the log
  };

  // The last state was saved at `offset`, and had that `size`.
  SavingPace(Rate rate, std::uint64_t offset, std::size_t size) : rate_(rate), offset_(offset), size_(size) {}

  [[nodiscard]] bool is_due(std::uint64_t offset) const {
    constexpr std::size_t kFewestBytes = std::size_t{64} << 10;
    return offset - offset_ >=
           std::min(rate_.most_bytes, std::max(kFewestBytes, rate_.bytes_for_each * size_));
  }
  void saved(std::uint64_t offset, std::size_t size) { *this = {rate_, offset, size}; }

 private:
  Rate rate_;
  std::uint64_t offset_;
  std::size_t size_;
};

}  // namespace semcep::engine::federation
