#pragma once

#include <functional>
#include <vector>

#include "sparql/evaluate.h"

namespace semcep::kb::entailment {

// The knowledge as it is stated, at one version.
struct Base {
  const sparql::Dataset* dataset = nullptr;
  // As sparql::evaluate over `dataset`. An endpoint then sends no more than the outputs.
  std::function<std::vector<model::Table>(const sparql::Lookup&, const model::Table&)> ask;
  // If not, estimates are cheap, and 0 only where no triple fits.
  bool is_remote = false;
};

}  // namespace semcep::kb::entailment
