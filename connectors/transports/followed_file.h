#pragma once

#include <memory>

#include "connectors/live/transport.h"

namespace semcep::connectors {

// The whole lines of a file that grows, many to a message. It has no thread and never wakes its reader.
std::unique_ptr<Transport> follow_file(const Url& url, TransportOptions options);

}  // namespace semcep::connectors
