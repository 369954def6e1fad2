#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

namespace semcep::connectors {

// How long to wait before trying again. It doubles, and varies so that many clients do not return at once.
class Backoff {
 public:
  static constexpr std::chrono::milliseconds kFirst{100};
  static constexpr std::chrono::milliseconds kLongest{5000};

  std::chrono::milliseconds next() {
    const auto wait = std::exchange(wait_, std::min(2 * wait_, kLongest));
    return wait - std::chrono::milliseconds(random_() % (wait.count() / 4));
  }
  void reset() { wait_ = kFirst; }

 private:
  std::chrono::milliseconds wait_ = kFirst;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace semcep::connectors
