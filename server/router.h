#pragma once

#include "server/guard.h"
#include "server/routes.h"

namespace semcep::server {

// Takes a request past the guard to its route, and turns every failure into a response.
Response respond(const Request& request, const Guard& guard, Site& site);

}  // namespace semcep::server
