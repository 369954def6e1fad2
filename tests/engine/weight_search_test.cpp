#include "engine/weight_search.h"

#include <cmath>
#include <random>
#include <set>

#include <catch2/catch.hpp>

namespace semcep::tests {
namespace {

using Weights = std::vector<double>;
using Loss = std::function<std::uint64_t(const Weights&)>;

engine::WeightSearch search(const Weights& start, const Loss& loss, std::size_t most = 10'000) {
  std::set<Weights> tried{start};
  std::uint64_t least = loss(start);
  engine::WeightSearch found =
      engine::search_weights({start, least}, [&](const Weights& weights) -> std::optional<std::uint64_t> {
        if (tried.size() == most) return std::nullopt;
        REQUIRE(least > 0);
        REQUIRE(tried.insert(weights).second);
        least = std::min(least, loss(weights));
        return loss(weights);
      });
  REQUIRE(found.loss == least);
  REQUIRE(found.loss == loss(found.weights));
  return found;
}

TEST_CASE("the search finds what trying every threshold finds") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    // A weight is a threshold, and each case that it puts on the wrong side is a mistake.
    Weights truth(3);
    for (double& threshold : truth) threshold = static_cast<double>(random() % 20) - 9.5;
    const Loss loss = [&](const Weights& weights) {
      std::uint64_t mistakes = 1;
      for (std::size_t index = 0; index < truth.size(); ++index) {
        for (int value = -12; value <= 12; ++value)
          mistakes += (value > weights[index]) != (value > truth[index]);
      }
      return mistakes;
    };
    const engine::WeightSearch found = search({1, 0, -20}, loss);
    REQUIRE(found.has_settled);
    REQUIRE(found.loss == loss(truth));
  }
}

TEST_CASE("the search crosses a plateau, and finds a dip at its edge") {
  CHECK(search({1}, [](const Weights& w) { return w[0] < -50 ? 0 : 1; }).loss == 0);
  CHECK(search({1}, [](const Weights& w) { return w[0] < 6.2 ? 1 : w[0] < 6.6 ? 0 : 2; }).loss == 0);
}

TEST_CASE("the search looks into a valley whose sides are equally high") {
  CHECK(search({8}, [](const Weights& w) { return w[0] >= 9 && w[0] < 10 ? 0 : 1; }).loss == 0);
}

TEST_CASE("the search returns to a weight when another has moved") {
  const Loss loss = [](const Weights& w) { return w[1] < 100 ? 2 : w[0] > 0.6 || w[0] < 0.4 ? 1 : 0; };
  CHECK(search({1, 1}, loss).loss == 0);
}

TEST_CASE("the search keeps weights that make no difference, and can be ended") {
  const Loss loss = [](const Weights& w) { return 1 + std::llround(std::abs(w[0] - 7) * 100); };
  const engine::WeightSearch early = search({1, 0.123456}, loss, 3);
  CHECK_FALSE(early.has_settled);
  CHECK(early.weights == Weights{1.5, 0.123456});
  CHECK(search({1, 0.123456}, loss).weights == Weights{7, 0.123456});
}

}  // namespace
}  // namespace semcep::tests
