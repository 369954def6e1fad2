// The ways from the order of arrival to the order of time. In all of them, equal times keep their order.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "connectors/source.h"

namespace semcep::connectors {

// Events and heartbeats as they come.
class Arrivals {
 public:
  virtual ~Arrivals() = default;

  // Replaces the contents of both, and returns false at the end. The batch's clock means nothing.
  // It waits and fails as EventSource::read does.
  virtual bool read(model::EventBatch& events, std::vector<model::Time>& heartbeats) = 0;
  virtual void mark(model::LiveTerms& live) = 0;
};

// The arrivals of one file or pipe, less those that are later than it tolerates.
class InputArrivals : public Arrivals {
 public:
  [[nodiscard]] virtual bool can_be_read_again() const = 0;
  void set_tolerance(model::Duration tolerance) { tolerance_ = tolerance; }
  // In a replay, heartbeats make no event late: they only say how far the clock goes in the end.
  void defer_heartbeats() { defers_heartbeats_ = true; }

 protected:
  [[nodiscard]] model::Duration tolerance() const { return tolerance_; }
  [[nodiscard]] bool defers_heartbeats() const { return defers_heartbeats_; }

 private:
  model::Duration tolerance_ = 0;
  bool defers_heartbeats_ = false;
};

// Picks one of the ways below, as `options` say. `is_in_time_order` is asked only of a file to be replayed.
std::unique_ptr<EventSource> in_time_order(std::unique_ptr<InputArrivals> arrivals,
                                           const std::function<bool()>& is_in_time_order,
                                           const SourceOptions& options, model::TermTable& terms);

// For arrivals that are in order already.
std::unique_ptr<EventSource> in_arrival_order(std::unique_ptr<Arrivals> arrivals);

// For arrivals of which none is more than `delay` before an earlier one. Each is held until that long has
// passed.
std::unique_ptr<EventSource> reordered(std::unique_ptr<Arrivals> arrivals, model::Duration delay,
                                       std::size_t batch_size);

// For any arrivals that come to an end. Beyond `options.sort_memory`, they wait in a temporary file.
std::unique_ptr<EventSource> sorted(std::unique_ptr<Arrivals> arrivals, const SourceOptions& options,
                                    model::TermTable& terms);

// The events of `count` sources, one source after the other. Each is opened only when its turn comes.
std::unique_ptr<Arrivals> in_turn(std::size_t count,
                                  std::function<std::unique_ptr<EventSource>(std::size_t)> open);

// At equal times, the events of an earlier source come first.
std::unique_ptr<EventSource> merged(std::vector<std::unique_ptr<EventSource>> sources,
                                    std::size_t batch_size);

}  // namespace semcep::connectors
