#pragma once

#include <span>

#include "engine/service/deployment.h"

namespace semcep::engine::service {

struct Receipt {
  std::uint64_t events = 0;
  std::vector<std::string> programs;  // that have them now
  std::vector<std::string> skipped;   // failed ones whose queues are full
};

// Puts `payload` on disk for each of `programs` that takes posts to `stream`, or throws Refusal and gives it
// to none.
Receipt post_events(std::span<const std::shared_ptr<Deployment>> programs, const std::string& stream,
                    std::string_view payload, Commons& commons);

}  // namespace semcep::engine::service
