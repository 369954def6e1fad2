#pragma once

#include <optional>

#include "cep/graph.h"

namespace semcep::cep {

// The outer window, over the places of events: their times, or their ordinals in a partition.
class OuterWindow {
 public:
  explicit OuterWindow(const std::optional<patterns::Window>& window)
      : counts_events_(window && window->counts_events),
        span_(window ? window->length - (counts_events_ ? 1 : 0) : 0) {}

  [[nodiscard]] bool counts_events() const { return counts_events_; }
  [[nodiscard]] std::int64_t span() const { return span_; }

  [[nodiscard]] std::int64_t place(model::Time now, const Partition& partition) const {
    return counts_events_ ? partition.events : now;
  }
  // The earliest place that still shares a window with the partition's latest event.
  [[nodiscard]] std::int64_t earliest(model::Time now, const Partition& partition) const {
    return model::shifted(place(now, partition), -span_);
  }

 private:
  bool counts_events_;
  std::int64_t span_;
};

}  // namespace semcep::cep
