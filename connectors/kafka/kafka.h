#pragma once

#include "connectors/delivery/outlet.h"
#include "connectors/live/transport.h"

namespace semcep::connectors {

// For `kafka://`. Both throw model::UsageError.
std::unique_ptr<Transport> open_kafka_transport(const Url& url, TransportOptions options);
std::unique_ptr<Outlet> open_kafka_outlet(const Url& url, OutletOptions options);

}  // namespace semcep::connectors
