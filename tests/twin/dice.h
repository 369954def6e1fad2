#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace semcep::twin {

// The engine's numbers are the same on every platform, unlike those of the standard distributions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool chance(int percent) { return between(1, 100) <= percent; }

  template <typename Item>
  Item one_of(const std::vector<Item>& items) {
    return items[engine_() % items.size()];
  }
  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return one_of(std::vector<Item>(items));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace semcep::twin
