// `semcep serve`: a service behind HTTP, and its page.
#pragma once

#include <atomic>
#include <string>

#include "engine/service/options.h"

namespace semcep::server {

struct ServerOptions {
  engine::service::ServiceOptions service;
  std::string listen = "127.0.0.1:7370";
  std::string token;  // may be empty on loopback
  std::size_t max_body = std::size_t{8} << 20;
  bool is_demo = false;
  bool demo_keeps_state = false;
};

// Serves until `stop` is set, and then ends in good order. Throws model::Error if it cannot start.
void serve(ServerOptions options, const std::atomic<bool>& stop);

}  // namespace semcep::server
