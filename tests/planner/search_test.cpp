#include "planner/search.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <catch2/catch.hpp>

namespace semcep::planner {
namespace {

struct Problem {
  Group group;
  Statistics statistics;

  [[nodiscard]] double cost_of(const Plan& plan) const {
    return CostModel(group, statistics).estimate(plan).cost();
  }
};

Problem random_problem(unsigned seed, std::size_t subgraphs, std::size_t blocks) {
  std::mt19937 random(seed);
  const auto power_of_ten = [&](double least, double most) {
    return std::pow(10, least + (most - least) * (random() % 1000) / 1000);
  };
  Problem problem;
  Statistics& statistics = problem.statistics;
  statistics = {.prices = seed % 2 == 0 ? kStorePrices : kEndpointPrices,
                .known_keys = power_of_ten(2, 6),
                .new_keys = power_of_ten(2, 5),
                .keys_per_batch = seed % 3 == 0 ? 1 : 100.0,
                .may_prefetch = seed % 3 != 0};
  statistics.events = statistics.new_keys * power_of_ten(0, 3);
  for (std::size_t subgraph = 0; subgraph < subgraphs; ++subgraph) {
    problem.group.subgraphs.push_back({.triples = std::vector<sparql::TriplePattern>(2),
                                       .foreign_triples = random() % 6 == 0 ? 1U : 0U,
                                       .can_list_keys = random() % 4 != 0});
    const double selectivity = power_of_ten(-2, 0);
    statistics.subgraphs.push_back({selectivity, power_of_ten(0, 1), selectivity * statistics.known_keys});
  }
  for (std::size_t number = 0; number < blocks; ++number) {
    Block& block = problem.group.blocks.emplace_back(Block{.users = {"E.a"}});
    for (std::size_t subgraph = 0; subgraph < subgraphs; ++subgraph) {
      if (subgraph % blocks == number || random() % 2 == 0) block.subgraphs.push_back(subgraph);
    }
    block.triples = block.subgraphs.size() + 1;
    if (random() % 2 == 0) block.for_all_keys.emplace();
  }
  return problem;
}

// Tries each way to go on from the steps of `plan`, and each access for each block.
double cheapest_by_trying(const Problem& problem, Plan plan, unsigned open) {
  const std::vector<Block>& blocks = problem.group.blocks;
  double cheapest = INFINITY;
  for (unsigned prefetched = 0; prefetched < 1U << blocks.size(); ++prefetched) {
    plan.blocks.clear();
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const bool prefetches =
          (prefetched >> block & 1U) != 0 && blocks[block].for_all_keys && problem.statistics.may_prefetch;
      plan.blocks.push_back(prefetches ? Access::kPrefetch : Access::kAsk);
    }
    cheapest = std::min(cheapest, problem.cost_of(plan));
  }
  for (unsigned chosen = 1; chosen <= open; ++chosen) {
    if ((chosen & ~open) != 0) continue;
    PlanStep step;
    bool can_prefetch = problem.statistics.may_prefetch;
    for (std::size_t subgraph = 0; subgraph < problem.group.subgraphs.size(); ++subgraph) {
      if ((chosen >> subgraph & 1U) == 0) continue;
      step.subgraphs.push_back(subgraph);
      can_prefetch = can_prefetch && problem.group.subgraphs[subgraph].can_list_keys;
    }
    for (const Access access : {Access::kFetch, Access::kAsk, Access::kPrefetch}) {
      if (access == Access::kPrefetch && (!can_prefetch || step.subgraphs.size() > 1)) continue;
      plan.steps.push_back({step.subgraphs, access});
      cheapest = std::min(cheapest, cheapest_by_trying(problem, plan, open & ~chosen));
      plan.steps.pop_back();
    }
  }
  return cheapest;
}

TEST_CASE("for a small group, auto is the cheapest of all plans") {
  int with_steps = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    const Problem problem = random_problem(seed, 4, 1 + seed % 4);
    const Plan plan = choose_plan(problem.group, problem.statistics, Strategy::kAuto);
    CHECK(problem.cost_of(plan) == Approx(cheapest_by_trying(problem, {}, 0b1111)));
    with_steps += plan.steps.empty() ? 0 : 1;
  }
  CHECK(with_steps > 10);
}

TEST_CASE("for a large group, auto beats the fixed strategies") {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Problem problem = random_problem(seed, 20, 12);
    const auto cost_under = [&](Strategy strategy) {
      return problem.cost_of(choose_plan(problem.group, problem.statistics, strategy));
    };
    INFO("seed " << seed);
    CHECK(cost_under(Strategy::kAuto) <=
          std::min(
              {cost_under(Strategy::kSingle), cost_under(Strategy::kTwoStep), cost_under(Strategy::kMulti)}));
  }
}

TEST_CASE("the fixed strategies take the best filter first") {
  Problem problem = random_problem(0, 3, 1);
  for (Subgraph& subgraph : problem.group.subgraphs) subgraph.foreign_triples = 0;
  problem.statistics.subgraphs = {{0.5}, {0.9}, {0.1}};
  const auto steps_under = [&](Strategy strategy) {
    return choose_plan(problem.group, problem.statistics, strategy).steps;
  };
  using Steps = std::vector<PlanStep>;
  CHECK(steps_under(Strategy::kSingle) == Steps{{{0, 1, 2}, Access::kFetch}});
  CHECK(steps_under(Strategy::kTwoStep) == Steps{{{2}, Access::kFetch}, {{0, 1}, Access::kFetch}});
  CHECK(steps_under(Strategy::kMulti) ==
        Steps{{{2}, Access::kFetch}, {{0}, Access::kFetch}, {{1}, Access::kFetch}});
}

TEST_CASE("auto keeps within a bound on latency that one round trip can meet") {
  const std::size_t subgraphs = GENERATE(6, 12);
  int changed = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Problem problem = random_problem(seed, subgraphs, 5);
    const auto bound = static_cast<model::Duration>(
        (1.5 + seed % 2) * CostModel(problem.group, problem.statistics).round_trip() * model::kMicrosecond);
    const Plan bounded = choose_plan(problem.group, problem.statistics, Strategy::kAuto, bound);
    CHECK(latency_of(bounded, problem.group, problem.statistics) <= bound);
    changed += bounded == choose_plan(problem.group, problem.statistics, Strategy::kAuto) ? 0 : 1;
  }
  CHECK(changed > 5);
}

}  // namespace
}  // namespace semcep::planner
