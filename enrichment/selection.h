#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/table.h"

namespace semcep::enrichment {

// An event of a batch that passes a test.
struct Selected {
  std::uint32_t row = 0;
  const model::SharedTable* solutions = nullptr;  // of the test's block, if it has outputs
};

// In the order of their rows.
using Selection = std::vector<Selected>;

// The columns of a batch as tests number them: the attributes, then the times.
using Columns = std::span<const std::span<const model::Value>>;

}  // namespace semcep::enrichment
