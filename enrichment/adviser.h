// Keeps the plan of one group fit for the keys that the stream brings. It starts from the knowledge's counts,
// corrects them with samples of new keys, and plans again as keys add up or drift.
#pragma once

#include <optional>

#include "enrichment/drift.h"
#include "enrichment/options.h"
#include "enrichment/questions.h"

namespace semcep::enrichment {

// What a batch brings that the cache does not have.
struct NewKeys {
  const model::Table& keys;
  std::size_t met_once = 0;  // how many of them one event alone has: about as many will be new next time
  std::size_t batch_size = 0;
};

class Adviser {
 public:
  Adviser(const planner::Group& group, std::optional<planner::Plan> fixed, const Options& options,
          const kb::Knowledge& knowledge, Questions& questions, GroupHistory& history);

  // Takes the keys of some of a batch's events, new or not.
  void watch(std::uint64_t key_hash) { entropy_.add(key_hash); }
  // The plan for these keys, as the last of the history.
  PlanRecord& plan_for(const NewKeys& batch);
  void knowledge_changed() { counts_.reset(); }
  void mark(model::LiveTerms& live) const { live.keep(recent_.cells()); }

 private:
  void note(const NewKeys& batch);
  // Not where the whole run is expected to cost less.
  bool is_worth_a_sample(const NewKeys& batch);
  void take_sample();
  [[nodiscard]] planner::Statistics statistics(const NewKeys& batch);
  void plan(const NewKeys& batch, const char* reason);

  const planner::Group& group_;
  std::optional<planner::Plan> fixed_;
  const Options& options_;
  const kb::Knowledge& knowledge_;
  Questions& questions_;
  GroupHistory& history_;

  std::optional<planner::Statistics> counts_;
  model::Table recent_;  // a ring of new keys
  std::size_t ring_position_ = 0;
  std::size_t sampled_keys_ = 0;
  std::vector<std::size_t> sampled_passes_;  // by subgraph
  SelectivityWatch selectivity_;
  EntropyWatch entropy_;

  // Counts of new keys: so far, and when to plan and to sample again.
  std::uint64_t new_keys_ = 0;
  std::uint64_t plan_at_ = 0;
  std::uint64_t sample_at_;
  // Each drift that changes no plan doubles the wait before the next one is looked into.
  std::uint64_t patience_ = 0;
  std::uint64_t quiet_until_ = 0;
  const char* noticed_ = nullptr;
  struct SincePlanning {
    double first_event = 0;
    double batches = 0;
    double new_keys = 0;
    double met_once = 0;
  } since_;
};

}  // namespace semcep::enrichment
