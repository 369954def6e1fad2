// Minimizes a count that changes in steps, and so has no gradient to follow.
//
// Each weight is probed upwards and downwards, in turn with the others. A probe that changes nothing is
// followed by one twice as far, and a worse one by one half as far, so the search crosses plateaus and still
// looks closely at their edges. A better one is moved to at once.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace semcep::engine {

struct WeightSearch {
  std::vector<double> weights;  // the best so far; of equally good ones, the first
  std::uint64_t loss = 0;
  bool has_settled = false;  // else it was ended early
};

// Nothing, to end the search.
using LossOf = std::function<std::optional<std::uint64_t>(const std::vector<double>&)>;

// Asks for no weights twice, nor for those of `start`. The new values that it tries are short in decimal.
WeightSearch search_weights(WeightSearch start, const LossOf& loss_of);

}  // namespace semcep::engine
