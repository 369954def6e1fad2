#pragma once

#include <atomic>
#include <memory>

#include "engine/service/deployment.h"
#include "server/http.h"

namespace semcep::server {

struct Subscribers {
  std::atomic<std::size_t> connected = 0;
  std::atomic<std::uint64_t> missed = 0;  // matches, over all that there have been
};

// The program's matches as Server-Sent Events. `subscribers` must outlive the response. Throws HttpError.
Response subscribe(const Request& request, std::shared_ptr<const engine::service::Deployment> program,
                   Subscribers& subscribers);

// For another node. `request` is its body.
Response subscribe(engine::service::Publications& publications, const std::string& stream,
                   std::string_view request, Subscribers& subscribers);

}  // namespace semcep::server
