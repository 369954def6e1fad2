#pragma once

#include <memory>
#include <string>

#include "connectors/order/order.h"

namespace semcep::connectors {

struct GraphStream {
  std::size_t columns = 0;
  std::string base;
  std::string time_property;
};

// Which of a stream's files one is.
struct FilePlace {
  std::size_t index = 0;
  std::size_t count = 1;
};

// The events of one TriG or N-Quads input as they come. `terms` must outlive it.
std::unique_ptr<InputArrivals> open_graph_arrivals(const std::string& location, FilePlace place,
                                                   const GraphStream& stream, const SourceOptions& options,
                                                   model::TermTable& terms);

// The same, put in time order as `options` say.
std::unique_ptr<EventSource> open_graph_source(const std::string& location, FilePlace place,
                                               const GraphStream& stream, SourceOptions options,
                                               model::TermTable& terms);

}  // namespace semcep::connectors
