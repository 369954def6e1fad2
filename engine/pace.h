#pragma once

#include <chrono>
#include <optional>

#include "model/time.h"

namespace semcep::engine {

// `--speed`: the time of a replay, which runs at a multiple of the wall clock from the first event on.
class Pace {
 public:
  explicit Pace(double speed) : speed_(speed) {}

  // Sleeps until `next` is due, but never for long, and returns the time that the replay has then reached.
  model::Time wait_for(model::Time next);

 private:
  [[nodiscard]] model::Time now() const;

  double speed_;
  std::optional<model::Time> first_;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace semcep::engine
