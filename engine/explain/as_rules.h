#pragma once

#include <optional>
#include <string>

#include "engine/job.h"

namespace semcep::engine::explain {

// A query has one of the two, and a block of rules neither.
struct AsRules {
  std::optional<std::string> text;
  std::optional<std::string> obstacle;
};

AsRules as_rules(const Job& job, std::size_t reasoner);

}  // namespace semcep::engine::explain
