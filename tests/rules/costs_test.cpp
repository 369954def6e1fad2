#include "reasoning/rules/costs.h"

#include <array>
#include <random>

#include <catch2/catch.hpp>

namespace semcep::reasoning {
namespace {

using Weights = std::vector<std::pair<std::int32_t, double>>;

bool holds(std::int32_t literal, unsigned atoms) {
  return ((atoms >> std::abs(literal)) & 1U) == (literal > 0 ? 1U : 0U);
}

double total_of(const Weights& weights, unsigned atoms) {
  double total = 0;
  for (const auto& [atom, weight] : weights) total += holds(atom, atoms) ? weight : 0;
  return total;
}

std::vector<std::int64_t> costs_by_level(const std::vector<Costs>& levels, unsigned atoms) {
  std::vector<std::int64_t> totals;
  for (const Costs& level : levels) {
    totals.push_back(0);
    for (const auto& [literal, cost] : level) totals.back() += holds(literal, atoms) ? cost : 0;
  }
  return totals;
}

TEST_CASE("the greater total weight costs less, beside round weights of any size") {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    Weights weights;
    for (std::int32_t atom = 1; atom <= 8; ++atom) {
      const double unit = std::array{0.25, 0x1p22, 0x1p44}[random() % 3];
      // Powers of two are scaled without rounding, so ties stay ties.
      weights.emplace_back(atom, unit * std::array{-4, -1, 0, 1, 2, 8}[random() % 6]);
    }
    const unsigned one = random();
    const unsigned other = random();
    const std::vector<Costs> levels = costs_of(weights);
    CAPTURE(seed);
    REQUIRE((total_of(weights, one) > total_of(weights, other)) ==
            (costs_by_level(levels, one) < costs_by_level(levels, other)));
  }
}

}  // namespace
}  // namespace semcep::reasoning
