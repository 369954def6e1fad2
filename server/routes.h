// The routes of the service. tests/server holds them to openapi.json.
#pragma once

#include <span>

#include "engine/service/service.h"
#include "server/metrics.h"

namespace semcep::server {

// What the routes work on.
struct Site {
  Site(engine::service::Service& service, std::size_t max_body) : service(service), max_body(max_body) {}

  engine::service::Service& service;
  std::size_t max_body;  // of events, in bytes
  Subscribers subscribers;
  StatusCounts responses{};
};

struct Call {
  Site& site;
  const Request& request;
  std::vector<std::string> arguments;  // for the path's `{names}`, in their order
};

struct Route {
  std::string_view method;
  std::string_view path;
  Response (*answer)(const Call&);  // throws HttpError and Refusal
  bool needs_token = true;
};

std::span<const Route> routes();

}  // namespace semcep::server
