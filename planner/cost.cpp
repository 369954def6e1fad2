#include "planner/cost.h"

#include <algorithm>
#include <cmath>

namespace semcep::planner {

Work& Work::operator+=(const Work& other) {
  keys += other.keys;
  passed += other.passed;
  requests += other.requests;
  sent += other.sent;
  probes += other.probes;
  rows += other.rows;
  bytes += other.bytes;
  return *this;
}

CostModel::CostModel(const Group& group, const Statistics& statistics)
    : group_(group),
      statistics_(statistics),
      blocks_with_(group.subgraphs.size()),
      is_implied_(group.subgraphs.size()) {
  for (std::size_t subgraph = 0; subgraph < group.subgraphs.size(); ++subgraph) {
    double& share = own_share_.emplace_back(statistics.subgraphs[subgraph].selectivity);
    const std::optional<std::size_t> implied = group.subgraphs[subgraph].implies;
    if (!implied) continue;
    is_implied_[*implied] = true;
    if (share > 0) share /= std::max(share, statistics.subgraphs[*implied].selectivity);
  }
  for (std::size_t block = 0; block < group.blocks.size(); ++block) {
    for (const std::size_t subgraph : group.blocks[block].subgraphs) blocks_with_[subgraph].push_back(block);
  }
}

double CostModel::share_meeting(std::size_t block, const auto& counts) const {
  const std::vector<std::size_t>& subgraphs = group_.blocks[block].subgraphs;
  double share = 1;
  for (const std::size_t subgraph : subgraphs) {
    const auto implies_it = [&](std::size_t other) {
      return counts(other) && group_.subgraphs[other].implies == subgraph;
    };
    if (counts(subgraph) || (is_implied_[subgraph] && std::ranges::any_of(subgraphs, implies_it)))
      share *= own_share_[subgraph];
  }
  return share;
}

double CostModel::share_alive(std::size_t block, const Asked& asked) const {
  return share_meeting(block, [&](std::size_t subgraph) { return asked[subgraph]; });
}

// A block implies its own subgraphs, but not its joins with other steps.
double CostModel::share_passing(std::size_t block, const Asked& asked) const {
  return share_meeting(block, [&](std::size_t subgraph) {
    return asked[subgraph] || group_.subgraphs[subgraph].foreign_triples == 0;
  });
}

// A key needs the subgraphs while any block that has one is alive. What all those blocks have in common is
// factored out, and the rest taken as independent.
double CostModel::share_needing(std::span<const std::size_t> subgraphs, const Asked& asked) const {
  std::vector<std::size_t> blocks;
  for (const std::size_t subgraph : subgraphs)
    blocks.insert(blocks.end(), blocks_with_[subgraph].begin(), blocks_with_[subgraph].end());
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  if (blocks.empty()) return 0;

  double common = 1;
  for (const std::size_t subgraph : group_.blocks[blocks.front()].subgraphs) {
    if (asked[subgraph] && std::ranges::includes(blocks_with_[subgraph], blocks))
      common *= own_share_[subgraph];
  }
  if (common == 0) return 0;
  double none_alive = 1;
  for (const std::size_t block : blocks) none_alive *= 1 - std::min(1.0, share_alive(block, asked) / common);
  return common * (1 - none_alive);
}

Work CostModel::asking(double share, double triples, double rows_per_key) const {
  const double batches = statistics_.new_keys / statistics_.keys_per_batch;
  const double with_keys = 1 - std::pow(1 - share, statistics_.keys_per_batch);
  const double per_batch =
      std::ceil(share * statistics_.keys_per_batch / statistics_.prices.keys_per_request);
  const double sent = share * statistics_.new_keys;
  return {.requests = batches * with_keys * per_batch,
          .sent = sent,
          .probes = sent * triples,
          .rows = sent * rows_per_key,
          .bytes = sent * rows_per_key * statistics_.prices.bytes_per_row};
}

Work CostModel::prefetching(double rows, double candidates, double triples) const {
  return {.requests = statistics_.prices.pages(rows),
          .probes = std::max(candidates, rows) * triples + statistics_.prices.probes_of_paging(rows),
          .rows = rows,
          .bytes = rows * statistics_.prices.bytes_per_row};
}

Work CostModel::of_step(const PlanStep& step, const Asked& asked) const {
  Work work;
  for (std::size_t begin = 0; begin < step.subgraphs.size(); begin += kSubgraphsPerRequest) {
    const auto part = std::span(step.subgraphs)
                          .subspan(begin, std::min(kSubgraphsPerRequest, step.subgraphs.size() - begin));
    double triples = 0;
    double rows = 0;
    for (const std::size_t subgraph : part) {
      const SubgraphStatistics& known = statistics_.subgraphs[subgraph];
      const auto length = static_cast<double>(group_.subgraphs[subgraph].triples.size());
      if (step.access == Access::kPrefetch) work += prefetching(known.qualifying, known.qualifying, length);
      triples += length;
      rows += step.access == Access::kFetch ? known.values : known.selectivity;
    }
    if (step.access != Access::kPrefetch) {
      Work request = asking(share_needing(part, asked), triples, rows);
      request.sent *= static_cast<double>(part.size());
      work += request;
    }
  }
  Asked afterwards = asked;
  for (const std::size_t subgraph : step.subgraphs) afterwards[subgraph] = true;
  work.keys = statistics_.new_keys * share_needing(step.subgraphs, asked);
  work.passed = statistics_.new_keys * share_needing(step.subgraphs, afterwards);
  return work;
}

Work CostModel::of_block(std::size_t number, Access access, const Asked& asked) const {
  const Block& block = group_.blocks[number];
  const double alive = share_alive(number, asked);
  const double passing = share_passing(number, asked);
  double solutions = 1;
  double qualifying = statistics_.known_keys;
  double candidates = statistics_.known_keys;
  for (const std::size_t subgraph : block.subgraphs) {
    const SubgraphStatistics& known = statistics_.subgraphs[subgraph];
    if (group_.subgraphs[subgraph].foreign_triples > 0) continue;
    if (!block.lookup.outputs.empty()) solutions = std::max(solutions, known.values);
    qualifying *= std::min(1.0, known.qualifying / std::max(1.0, statistics_.known_keys));
    candidates = std::min(candidates, known.qualifying);
  }

  Work work;
  const auto triples = static_cast<double>(block.triples);
  if (!block.same_as || !asked[*block.same_as]) {
    work = access == Access::kPrefetch ? prefetching(qualifying * solutions, candidates, triples)
                                       : asking(alive, triples, alive > 0 ? solutions * passing / alive : 0);
  }
  work.keys = statistics_.new_keys * alive;
  work.passed = statistics_.new_keys * passing;
  return work;
}

double CostModel::detected_events(std::size_t block, const Asked& asked) const {
  return statistics_.events * share_passing(block, asked) *
         static_cast<double>(group_.blocks[block].users.size());
}

double CostModel::round_trip() const {
  const Prices& prices = statistics_.prices;
  return prices.request + statistics_.keys_per_batch * prices.sent_key;
}

Estimate CostModel::estimate(const Plan& plan, Prefetches prefetches) const {
  Estimate estimate;
  Work total;
  const auto add = [&](const Work& work, Access access) {
    total += access == Access::kPrefetch && prefetches == Prefetches::kPaid ? Work{.keys = work.keys} : work;
  };
  Asked asked(group_.subgraphs.size());
  for (const PlanStep& step : plan.steps) {
    add(estimate.steps.emplace_back(of_step(step, asked)), step.access);
    for (const std::size_t subgraph : step.subgraphs) asked[subgraph] = true;
  }
  for (std::size_t block = 0; block < plan.blocks.size(); ++block) {
    add(estimate.blocks.emplace_back(of_block(block, plan.blocks[block], asked)), plan.blocks[block]);
    estimate.detected_events += detected_events(block, asked);
  }
  estimate.passing = total.keys * statistics_.prices.passed_key;
  estimate.knowledge = statistics_.prices.of_knowledge(total);
  estimate.detection = estimate.detected_events * statistics_.prices.detected_event;
  return estimate;
}

}  // namespace semcep::planner
