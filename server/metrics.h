#pragma once

#include <array>

#include "engine/service/service.h"
#include "server/subscription.h"

namespace semcep::server {

using StatusCounts = std::array<std::atomic<std::uint64_t>, 600>;  // responses, by their status

// In the text format of Prometheus, version 0.0.4.
std::string metrics_of(const engine::service::Service& service, const Subscribers& subscribers,
                       const StatusCounts& responses);

}  // namespace semcep::server
