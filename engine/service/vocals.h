#pragma once

#include <string>

#include "engine/service/publications.h"

namespace semcep::engine::service {

// What a node offers to others, in Turtle and the terms of VoCaLS. Its IRIs are relative to /v1/streams.
std::string describe(const Publications& publications);

}  // namespace semcep::engine::service
