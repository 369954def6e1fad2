#include "reasoning/rules/costs.h"

#include <algorithm>
#include <cmath>

namespace semcep::reasoning {
namespace {

// The solver adds the costs of atoms that it finds equivalent, in 32 bits.
constexpr double kLargestCost = 1 << 20;
// Weights this near to each other lose little in one level.
constexpr double kNear = 1000;

double common_divisor(double left, double right) {
  while (right > 0) left = std::exchange(right, std::fmod(left, right));
  return left;
}

}  // namespace

std::vector<Costs> costs_of(std::vector<std::pair<std::int32_t, double>> weights) {
  std::erase_if(weights, [](const auto& each) { return each.second == 0; });
  std::ranges::stable_sort(weights, std::greater(), [](const auto& each) { return std::abs(each.second); });
  std::vector<double> sum_from(weights.size() + 1);
  for (std::size_t at = weights.size(); at-- > 0;)
    sum_from[at] = sum_from[at + 1] + std::abs(weights[at].second);

  std::vector<Costs> levels;
  double largest = 0;
  double step = 0;  // by which two totals of the level differ, at least
  for (std::size_t at = 0; at < weights.size(); ++at) {
    const auto [atom, weight] = weights[at];
    const double size = std::abs(weight);
    if (levels.empty() || (size * kNear < largest && sum_from[at] < step)) {
      levels.emplace_back();
      largest = step = size;
    }
    step = common_divisor(step, size);
    levels.back().emplace_back(weight > 0 ? -atom : atom, std::lround(size / largest * kLargestCost));
  }
  return levels;
}

}  // namespace semcep::reasoning
