#include "engine/pace.h"

#include <algorithm>
#include <thread>

namespace semcep::engine {
namespace {

using Nanoseconds = std::chrono::duration<double, std::nano>;

// Short enough for a deadline or Ctrl-C to seem prompt.
constexpr Nanoseconds kLongestSleep = std::chrono::milliseconds(20);

}  // namespace

model::Time Pace::now() const {
  const double elapsed = Nanoseconds(std::chrono::steady_clock::now() - started_).count() * speed_;
  return elapsed < static_cast<double>(model::kForever)
             ? model::shifted(*first_, static_cast<model::Duration>(elapsed))
             : model::kForever;
}

model::Time Pace::wait_for(model::Time next) {
  if (!first_) {
    first_ = next;
    started_ = std::chrono::steady_clock::now();
  }
  const Nanoseconds wait((static_cast<double>(next) - static_cast<double>(now())) / speed_);
  std::this_thread::sleep_for(std::min(wait, kLongestSleep));
  return now();
}

}  // namespace semcep::engine
