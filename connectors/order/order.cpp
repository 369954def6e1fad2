#include "connectors/order/order.h"

namespace semcep::connectors {

std::unique_ptr<EventSource> in_time_order(std::unique_ptr<InputArrivals> arrivals,
                                           const std::function<bool()>& is_in_time_order,
                                           const SourceOptions& options, model::TermTable& terms) {
  if (options.max_delay.value_or(0) > 0) {
    arrivals->set_tolerance(*options.max_delay);
    return reordered(std::move(arrivals), *options.max_delay, options.batch_size);
  }
  if (options.max_delay || !arrivals->can_be_read_again()) return in_arrival_order(std::move(arrivals));
  arrivals->defer_heartbeats();
  if (is_in_time_order()) return in_arrival_order(std::move(arrivals));
  arrivals->set_tolerance(model::kForever);
  return sorted(std::move(arrivals), options, terms);
}

}  // namespace semcep::connectors
