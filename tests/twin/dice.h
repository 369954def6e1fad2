#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <random>
#include <source_location>
#include <string_view>
#include <vector>

namespace semcep::twin {

// The engine's numbers are the same on every platform, unlike those of the standard distributions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }

  // Each place that asks has its odds skewed for the whole scenario. Some scenarios are then full of a
  // feature that is rare on average, and rare features meet.
  bool chance(int percent, std::source_location place = std::source_location::current()) {
    const auto [skew, is_new] = skews_.try_emplace({place.file_name(), place.line()});
    if (is_new) skew->second = one_of({1, 1, 4, 4, 4, 16});
    const int in_favour = percent * skew->second;
    return between(1, in_favour + (100 - percent) * 4) <= in_favour;
  }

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
  std::map<std::pair<std::string_view, unsigned>, int> skews_;  // in quarters
};

}  // namespace semcep::twin
