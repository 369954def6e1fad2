#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sparql/update.h"

namespace semcep::kb {

// A statement is a triple in one graph.
struct UpdateResult {
  std::uint64_t inserted = 0;  // statements
  std::uint64_t deleted = 0;   // statements
  std::uint64_t triples = 0;   // in the store now
};

// Applies all of `request` to the store in `folder`, or else changes nothing.
UpdateResult update_store(const std::string& folder, const std::vector<sparql::Update>& request,
                          model::TermTable& terms, const std::function<void()>& before_waiting = {});

}  // namespace semcep::kb
