// The cost model. A cost is an estimate of time, in microseconds.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "planner/demand.h"
#include "planner/plan.h"

namespace semcep::planner {

// What a part of a plan does, as estimated or as measured.
struct Work {
  double keys = 0;    // that reach it
  double passed = 0;  // of those, for which some block that it serves can still hold
  double requests = 0;
  double sent = 0;    // keys in requests, once for each subgraph or block
  double probes = 0;  // triples that the source has to try
  double rows = 0;
  double bytes = 0;

  Work& operator+=(const Work& other);
};

struct Prices {
  double passed_key = 0.02;
  double detected_event = 0.1;
  double request = 0;
  double sent_key = 0;
  double probe = 0;
  double row = 0;
  double byte = 0;
  double bytes_per_row = 0;
  double keys_per_request = 0;
  double rows_per_reply = 1e18;  // a longer answer is paged

  [[nodiscard]] double pages(double rows) const { return 1 + std::floor(rows / rows_per_reply); }
  // For each page the source sorts the whole answer, and sorting a row takes about as long as 20 probes.
  [[nodiscard]] double probes_of_paging(double rows) const {
    return pages(rows) > 1 ? 20 * pages(rows) * rows : 0;
  }
  [[nodiscard]] double of_knowledge(const Work& work) const {
    return work.requests * request + work.sent * sent_key + work.probes * probe + work.rows * row +
           work.bytes * byte;
  }
  [[nodiscard]] double of(const Work& work) const { return work.keys * passed_key + of_knowledge(work); }
};

// Round figures; docs/planner.md says where they come from.
inline constexpr Prices kStorePrices{
    .request = 10, .sent_key = 0.5, .probe = 0.3, .row = 0.5, .keys_per_request = 4096};
inline constexpr Prices kEndpointPrices{.request = 2000,
                                        .sent_key = 150,
                                        .probe = 1,
                                        .row = 1,
                                        .byte = 0.1,
                                        .bytes_per_row = 100,
                                        .keys_per_request = 256,
                                        .rows_per_reply = 10'000};

struct SubgraphStatistics {
  double selectivity = 0.5;  // the share of the stream's new keys that pass
  double values = 1;         // the rows that kFetch gets for a key
  double qualifying = 0;     // the keys in the knowledge that pass
};

// About one Group, and the rest of a run.
struct Statistics {
  Prices prices;
  double known_keys = 0;  // in the knowledge
  double events = 1;
  double new_keys = 1;        // those that the cache will not have
  double keys_per_batch = 1;  // of the batches that bring new keys
  bool may_prefetch = true;
  std::vector<SubgraphStatistics> subgraphs;
};

struct Estimate {
  std::vector<Work> steps;
  std::vector<Work> blocks;
  double detected_events = 0;

  // The three parts of the cost.
  double passing = 0;
  double knowledge = 0;
  double detection = 0;
  [[nodiscard]] double cost() const { return passing + knowledge + detection; }
};

enum class Prefetches : std::uint8_t { kToCome, kPaid };

// Subgraphs are taken to be independent, except where one implies another. `asked` flags those that a key has
// been through.
class CostModel {
 public:
  using Asked = std::vector<bool>;

  CostModel(const Group& group, const Statistics& statistics);

  [[nodiscard]] Work of_step(const PlanStep& step, const Asked& asked) const;
  [[nodiscard]] Work of_block(std::size_t block, Access access, const Asked& asked) const;
  [[nodiscard]] double detected_events(std::size_t block, const Asked& asked) const;
  [[nodiscard]] Estimate estimate(const Plan& plan, Prefetches prefetches = Prefetches::kToCome) const;

  [[nodiscard]] const std::vector<std::size_t>& blocks_with(std::size_t subgraph) const {
    return blocks_with_[subgraph];
  }
  // The time that a batch waits for one round of requests.
  [[nodiscard]] double round_trip() const;

 private:
  [[nodiscard]] double share_meeting(std::size_t block, const auto& counts) const;
  [[nodiscard]] double share_alive(std::size_t block, const Asked& asked) const;
  [[nodiscard]] double share_passing(std::size_t block, const Asked& asked) const;
  [[nodiscard]] double share_needing(std::span<const std::size_t> subgraphs, const Asked& asked) const;
  [[nodiscard]] Work asking(double share, double triples, double rows_per_key) const;
  [[nodiscard]] Work prefetching(double rows, double candidates, double triples) const;

  const Group& group_;
  const Statistics& statistics_;
  std::vector<std::vector<std::size_t>> blocks_with_;
  std::vector<bool> is_implied_;
  std::vector<double> own_share_;  // of the keys that pass what the subgraph implies
};

}  // namespace semcep::planner
