#pragma once

#include <functional>

#include "enrichment/adviser.h"
#include "enrichment/key_cache.h"
#include "enrichment/test_index.h"

namespace semcep::enrichment {

// Answers the blocks of one group for a batch: from the cache, and for new keys by the plan.
class GroupEnricher {
 public:
  GroupEnricher(const planner::Group& group, const std::vector<planner::Test>& tests,
                std::optional<planner::Plan> fixed, const Options& options, kb::Knowledge& knowledge,
                model::TermTable& terms);

  // Adds each event to the selections of the tests whose block holds for it, less some whose column filters
  // it fails. `keep_wanted` narrows the events with new keys to those that are worth a question; the others
  // are left out.
  void enrich(Columns columns, std::size_t rows, const std::function<void(Selection&)>& keep_wanted,
              std::vector<Selection>& selections);

  [[nodiscard]] const TestIndex& tests() const { return all_tests_; }
  [[nodiscard]] KeyCache& cache() { return cache_; }
  [[nodiscard]] const GroupHistory& history() const { return history_; }
  void knowledge_changed();
  void mark(model::LiveTerms& live) const;

 private:
  struct Found {
    std::uint32_t row = 0;
    const HeldBlock* next = nullptr;
    const HeldBlock* end = nullptr;

    static Found of(std::uint32_t row, const Verdict& verdict) {
      return {row, verdict.data(), verdict.data() + verdict.size()};
    }
  };

  // The events of a batch for which one block holds.
  struct Route {
    Gate gate;
    std::size_t count = 0;  // of the `events`
    Selection events;
  };

  std::span<const model::Value> key_at(Columns columns, std::size_t row);
  void look_up(Columns columns, std::size_t rows);
  void learn_missing(Columns columns, std::size_t rows);
  void pick_events_of(std::uint32_t block);
  void deal_events(Columns columns);

  const planner::Group& group_;
  const Options& options_;
  GroupHistory history_;
  KeyCache cache_;
  Questions questions_;
  Adviser adviser_;
  std::vector<Route> routes_;  // by block, as are the tests
  std::vector<TestIndex> tests_;
  TestIndex all_tests_;

  std::vector<Found> found_;  // the first `found_count_`
  std::size_t found_count_ = 0;
  std::vector<KeyCache::Hit> hits_;
  Selection missing_;
  KeyIndex new_keys_;
  std::vector<model::Value> key_;
};

}  // namespace semcep::enrichment
