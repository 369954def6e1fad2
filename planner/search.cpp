#include "planner/search.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numeric>

namespace semcep::planner {
namespace {

using Asked = CostModel::Asked;

// A prefetch is held in memory whatever the cache's size.
constexpr double kMostRowsToPrefetch = 1'000'000;

// The block's own subgraphs, the best filter first.
std::vector<std::size_t> by_selectivity(const Group& group, const Statistics& statistics) {
  std::vector<std::size_t> subgraphs;
  for (std::size_t subgraph = 0; subgraph < group.subgraphs.size(); ++subgraph) {
    if (group.subgraphs[subgraph].foreign_triples == 0) subgraphs.push_back(subgraph);
  }
  std::ranges::stable_sort(subgraphs, {},
                           [&](std::size_t subgraph) { return statistics.subgraphs[subgraph].selectivity; });
  return subgraphs;
}

// The best filter of each block, since a key goes on while any block is alive.
std::vector<std::size_t> best_filters(const Group& group, const std::vector<std::size_t>& ranked) {
  std::vector<std::size_t> best;
  for (const Block& block : group.blocks) {
    const auto found = std::ranges::find_first_of(ranked, block.subgraphs);
    if (found != ranked.end() && std::ranges::count(best, *found) == 0) best.push_back(*found);
  }
  return best;
}

Plan fixed_plan(const Group& group, const Statistics& statistics, Strategy strategy) {
  Plan plan{.blocks = std::vector(group.blocks.size(), Access::kAsk)};
  std::vector<std::size_t> rest = by_selectivity(group, statistics);
  if (strategy == Strategy::kMulti) {
    for (const std::size_t subgraph : rest) plan.steps.push_back({{subgraph}, Access::kFetch});
    return plan;
  }
  if (strategy == Strategy::kTwoStep && !rest.empty()) {
    const PlanStep& first = plan.steps.emplace_back(PlanStep{best_filters(group, rest), Access::kFetch});
    std::erase_if(rest,
                  [&](std::size_t subgraph) { return std::ranges::count(first.subgraphs, subgraph) > 0; });
  }
  std::ranges::sort(rest);
  if (!rest.empty()) plan.steps.push_back({rest, Access::kFetch});
  return plan;
}

void add_to(Asked& asked, const PlanStep& step) {
  for (const std::size_t subgraph : step.subgraphs) asked[subgraph] = true;
}

class Search {
 public:
  Search(const Group& group, const Statistics& statistics, std::optional<model::Duration> max_latency)
      : group_(group),
        statistics_(statistics),
        model_(group, statistics),
        round_trips_(group.subgraphs.size() + 1) {
    if (!max_latency) return;
    const double allowed = static_cast<double>(*max_latency) / model::kMicrosecond / model_.round_trip();
    round_trips_ = static_cast<std::size_t>(std::min(allowed, static_cast<double>(round_trips_)));
  }

  Plan best() {
    // One round trip is kept for the blocks.
    const std::size_t for_steps = round_trips_ > 0 ? round_trips_ - 1 : 0;
    if (group_.subgraphs.size() <= kMostSubgraphsForExactSearch)
      return with_blocks(exact(0, for_steps).steps);

    std::vector<Plan> candidates{with_blocks(merged(greedy(for_steps)))};
    for (const Strategy strategy : {Strategy::kSingle, Strategy::kTwoStep, Strategy::kMulti}) {
      std::vector<PlanStep> steps = fixed_plan(group_, statistics_, strategy).steps;
      for (PlanStep& step : steps) step.access = Access::kAsk;
      steps = merged(steps);
      if (steps.size() <= for_steps) candidates.push_back(with_blocks(std::move(steps)));
    }
    return std::ranges::min(candidates, {}, [&](const Plan& plan) { return model_.estimate(plan).cost(); });
  }

 private:
  struct Priced {
    Access access = Access::kAsk;
    double cost = 0;
  };
  struct Rest {
    std::vector<PlanStep> steps;
    double cost = 0;
  };

  [[nodiscard]] bool may_prefetch(std::size_t subgraph) const {
    return statistics_.may_prefetch && group_.subgraphs[subgraph].can_list_keys &&
           statistics_.subgraphs[subgraph].qualifying <= kMostRowsToPrefetch;
  }

  [[nodiscard]] double cost_of(const PlanStep& step, const Asked& asked) const {
    return statistics_.prices.of(model_.of_step(step, asked));
  }

  // The cheaper way to answer the block, with the detection of the events that pass it.
  [[nodiscard]] Priced decide(std::size_t block, const Asked& asked) const {
    const Prices& prices = statistics_.prices;
    Priced best{Access::kAsk, prices.of(model_.of_block(block, Access::kAsk, asked))};
    if (statistics_.may_prefetch && group_.blocks[block].for_all_keys) {
      const Work work = model_.of_block(block, Access::kPrefetch, asked);
      const bool pays = prices.of(work) < best.cost || round_trips_ == 0;
      if (pays && work.rows <= kMostRowsToPrefetch) best = {Access::kPrefetch, prices.of(work)};
    }
    best.cost += model_.detected_events(block, asked) * prices.detected_event;
    return best;
  }

  [[nodiscard]] Plan with_blocks(std::vector<PlanStep> steps) const {
    Plan plan{.steps = std::move(steps)};
    Asked asked(group_.subgraphs.size());
    for (const PlanStep& step : plan.steps) add_to(asked, step);
    for (std::size_t block = 0; block < group_.blocks.size(); ++block)
      plan.blocks.push_back(decide(block, asked).access);
    return plan;
  }

  // Joins each step to the one before where the request that this saves outweighs the keys that it adds.
  [[nodiscard]] std::vector<PlanStep> merged(const std::vector<PlanStep>& steps) const {
    std::vector<PlanStep> result;
    Asked before_last(group_.subgraphs.size());
    Asked after_last = before_last;
    for (const PlanStep& step : steps) {
      PlanStep both = result.empty() ? PlanStep() : result.back();
      both.subgraphs.insert(both.subgraphs.end(), step.subgraphs.begin(), step.subgraphs.end());
      const bool can_merge = !result.empty() && both.access == Access::kAsk && step.access == Access::kAsk;
      if (can_merge &&
          cost_of(both, before_last) < cost_of(result.back(), before_last) + cost_of(step, after_last)) {
        result.back() = std::move(both);
      } else {
        result.push_back(step);
        before_last = after_last;
      }
      add_to(after_last, step);
    }
    return result;
  }

  // What follows depends only on which subgraphs have been asked, not on how they were grouped.
  const Rest& exact(unsigned done, std::size_t round_trips) {
    const std::size_t count = group_.subgraphs.size();
    const unsigned open = ((1U << count) - 1) & ~done;
    round_trips = std::min<std::size_t>(round_trips, std::popcount(open));
    if (const auto known = rests_.find({done, round_trips}); known != rests_.end()) return known->second;

    Asked asked(count);
    for (std::size_t subgraph = 0; subgraph < count; ++subgraph)
      asked[subgraph] = (done >> subgraph & 1U) != 0;
    Rest best;
    for (std::size_t block = 0; block < group_.blocks.size(); ++block) best.cost += decide(block, asked).cost;

    const auto consider = [&](const PlanStep& step, unsigned chosen, std::size_t round_trips_left) {
      const double own = cost_of(step, asked);
      if (own >= best.cost) return;
      const Rest& rest = exact(done | chosen, round_trips_left);
      if (own + rest.cost >= best.cost) return;
      best = {{step}, own + rest.cost};
      best.steps.insert(best.steps.end(), rest.steps.begin(), rest.steps.end());
    };
    for (unsigned chosen = open; chosen != 0; chosen = (chosen - 1) & open) {
      PlanStep step;
      for (unsigned bits = chosen; bits != 0; bits &= bits - 1)
        step.subgraphs.push_back(std::countr_zero(bits));
      if (round_trips > 0) consider(step, chosen, round_trips - 1);
      if (step.subgraphs.size() == 1 && may_prefetch(step.subgraphs.front())) {
        consider({step.subgraphs, Access::kPrefetch}, chosen, round_trips);
      }
    }
    return rests_[{done, round_trips}] = std::move(best);
  }

  // Takes the subgraphs that rule out most first, and keeps each that saves its blocks more than it costs.
  [[nodiscard]] std::vector<PlanStep> greedy(std::size_t round_trips) const {
    std::vector<std::size_t> order(group_.subgraphs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t subgraph) {
      return static_cast<double>(model_.blocks_with(subgraph).size()) *
             (1 - statistics_.subgraphs[subgraph].selectivity);
    });

    std::vector<PlanStep> steps;
    Asked asked(order.size());
    for (const std::size_t subgraph : order) {
      const auto blocks_cost = [&] {
        double cost = 0;
        for (const std::size_t block : model_.blocks_with(subgraph)) cost += decide(block, asked).cost;
        return cost;
      };
      Priced own{Access::kAsk, round_trips > 0 ? cost_of({{subgraph}, Access::kAsk}, asked)
                                               : std::numeric_limits<double>::infinity()};
      if (const double cost = cost_of({{subgraph}, Access::kPrefetch}, asked);
          may_prefetch(subgraph) && cost < own.cost) {
        own = {Access::kPrefetch, cost};
      }
      const double without = blocks_cost();
      asked[subgraph] = true;
      asked[subgraph] = own.cost + blocks_cost() < without;
      if (!asked[subgraph]) continue;
      steps.push_back({{subgraph}, own.access});
      if (own.access == Access::kAsk) --round_trips;
    }
    std::ranges::stable_partition(steps,
                                  [](const PlanStep& step) { return step.access == Access::kPrefetch; });
    return steps;
  }

  const Group& group_;
  const Statistics& statistics_;
  CostModel model_;
  std::size_t round_trips_;
  std::map<std::pair<unsigned, std::size_t>, Rest> rests_;
};

}  // namespace

Plan choose_plan(const Group& group, const Statistics& statistics, Strategy strategy,
                 std::optional<model::Duration> max_latency) {
  if (strategy != Strategy::kAuto) return fixed_plan(group, statistics, strategy);
  return Search(group, statistics, max_latency).best();
}

model::Duration latency_of(const Plan& plan, const Group& group, const Statistics& statistics) {
  const auto asks = [](const PlanStep& step) { return step.access != Access::kPrefetch; };
  const auto round_trips =
      std::ranges::count_if(plan.steps, asks) + (std::ranges::count(plan.blocks, Access::kAsk) > 0 ? 1 : 0);
  return static_cast<model::Duration>(static_cast<double>(round_trips) *
                                      CostModel(group, statistics).round_trip() * model::kMicrosecond);
}

}  // namespace semcep::planner
