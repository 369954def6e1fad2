#pragma once

#include <memory>
#include <string>

#include "connectors/order/order.h"

namespace semcep::connectors {

// The events of one CSV or JSON input as they come. `schema` and `terms` must outlive it.
std::unique_ptr<InputArrivals> open_text_arrivals(const std::string& location, const model::Schema& schema,
                                                  const SourceOptions& options, model::TermTable& terms);

// The same, put in time order as `options` say.
std::unique_ptr<EventSource> open_text_source(const std::string& location, const model::Schema& schema,
                                              const SourceOptions& options, model::TermTable& terms);

}  // namespace semcep::connectors
