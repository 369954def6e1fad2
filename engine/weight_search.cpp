#include "engine/weight_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace semcep::engine {
namespace {

// Distances, as multiples of a weight's size.
constexpr double kFirstStep = 1.0 / 2;
constexpr double kFinestStep = 1.0 / 32;
constexpr double kFarthestStep = 128;
constexpr double kNever = std::numeric_limits<double>::infinity();
// A weight stays within what a program's decimals hold exactly.
constexpr double kLeastSize = 1e-9;
constexpr double kMostWeight = 1e12;

// What is known of one direction from the best weights.
struct Ray {
  std::size_t weight = 0;
  double unit = 1;  // the weight's size, with the sign of the direction
  double step = kFirstStep;
  double level_until = 0;
  double worse_from = kNever;
  double nearest = kNever;  // of the steps that were tried
  bool looks_back = false;

  [[nodiscard]] bool is_open() const { return step >= kFinestStep; }

  void rule_out(bool was_worse) {
    nearest = std::min(nearest, step);
    (was_worse ? worse_from : level_until) = step;
    step = worse_from == kNever ? 2 * step : (level_until + worse_from) / 2;
    // What looked level may have been the far side of a valley, so the last probes are nearer than any.
    looks_back |= step > kFarthestStep || step - level_until < kFinestStep * std::max(1.0, level_until);
    if (looks_back) step = nearest / 2;
  }

  [[nodiscard]] double next_value(double present) const {
    const int places = 2 - static_cast<int>(std::floor(std::log10(std::abs(unit))));
    const double scale = std::pow(10.0, std::max(places, 0));
    return std::round(std::clamp(present + step * unit, -kMostWeight, kMostWeight) * scale) / scale + 0.0;
  }
};

// The opposite of ray i is ray i ^ 1.
std::vector<Ray> rays_from(const std::vector<double>& weights) {
  std::vector<Ray> rays;
  for (std::size_t weight = 0; weight < weights.size(); ++weight) {
    const double size = std::abs(weights[weight]) < kLeastSize ? 1 : std::abs(weights[weight]);
    rays.push_back({weight, size});
    rays.push_back({weight, -size});
  }
  return rays;
}

}  // namespace

WeightSearch search_weights(WeightSearch start, const LossOf& loss_of) {
  WeightSearch best = std::move(start);
  std::map<std::vector<double>, std::uint64_t> known{{best.weights, best.loss}};
  // A move outdates what the other weights' rays have found, so only a pass without one ends the search.
  for (std::optional<std::uint64_t> before; best.loss != before && best.loss > 0;) {
    before = best.loss;
    std::vector<Ray> rays = rays_from(best.weights);
    for (std::size_t turn = 0; best.loss > 0 && std::ranges::any_of(rays, &Ray::is_open); ++turn) {
      Ray& ray = rays[turn % rays.size()];
      if (!ray.is_open()) continue;
      std::vector<double> tried = best.weights;
      tried[ray.weight] = ray.next_value(tried[ray.weight]);
      const auto found = known.find(tried);
      const std::optional<std::uint64_t> loss = found != known.end() ? found->second : loss_of(tried);
      if (!loss) return best;
      known.emplace(tried, *loss);
      if (*loss >= best.loss) {
        ray.rule_out(*loss > best.loss);
        continue;
      }
      best = {std::move(tried), *loss};
      rays[(turn % rays.size()) ^ 1] = {ray.weight, -ray.unit, ray.step / 2, 0, ray.step};
      ray = {ray.weight, ray.unit, ray.step};
    }
  }
  best.has_settled = true;
  return best;
}

}  // namespace semcep::engine
