// What the traced events change in a reasoner's rows. A twin from which they are withheld runs beside it.
#pragma once

#include "engine/why/trace.h"

namespace semcep::engine::why {

// Rows are compared as bags, for each time and producer, and without their `start`.
struct Difference {
  struct Row {
    std::size_t output = 0;
    std::uint64_t number = 0;  // among all rows of that output
    std::string json;
  };
  std::uint64_t brought = 0;
  std::uint64_t prevented = 0;
  std::vector<Row> first;  // of those that are brought about
  ReasonerOutline without;
};

Difference difference_of(std::size_t reasoner, const Trace& trace, Runner& runner);

}  // namespace semcep::engine::why
