#pragma once

#include <memory>
#include <string>

#include "connectors/source.h"

namespace semcep::connectors {

// One CSV or JSON input, put in time order as `options` say. `schema` and `terms` must outlive it.
std::unique_ptr<EventSource> open_text_source(const std::string& location, const model::Schema& schema,
                                              const SourceOptions& options, model::TermTable& terms);

}  // namespace semcep::connectors
