// The JSON of the service's answers. openapi.json describes each.
#pragma once

#include "engine/service/service.h"

namespace semcep::server {

// With `is_whole`, the definition too. Null for a program that has just been removed.
engine::Json program_view(const engine::service::Deployment& program, bool is_whole);
engine::Json throughput_view(const engine::service::Activity& activity);
engine::Json log_view(const engine::service::Activity& activity);
engine::Json findings_view(const std::vector<engine::service::Finding>& findings);
engine::Json receipt_view(const engine::service::Receipt& receipt);
engine::Json offer_view(const engine::service::Offer& offer);

const char* name_of(engine::service::State state);

}  // namespace semcep::server
