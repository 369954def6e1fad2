// The runs that wait at one port, by the hash of their partition and join values. Where the join has a `<` or
// `>`, a bucket is a heap, whose top holds exactly the runs that an event can satisfy. Runs that have ended
// stay until they are met or swept.
#pragma once

#include <algorithm>
#include <vector>

#include "cep/buckets.h"
#include "cep/graph.h"

namespace semcep::cep {

struct Waiting {
  Ref<Run> run;
  double bound = 0;
  model::Time until = 0;   // as the windows of groups and links allow
  std::size_t target = 0;  // the state that an event leads to
};

class RunIndex {
 public:
  explicit RunIndex(bool is_ordered) : is_ordered_(is_ordered) {}

  [[nodiscard]] bool empty() const { return buckets_.empty(); }

  void insert(std::uint64_t hash, Waiting waiting) {
    std::vector<Waiting>& runs = buckets_[hash].runs;
    runs.push_back(std::move(waiting));
    if (is_ordered_) std::ranges::push_heap(runs, std::greater(), &Waiting::bound);
  }

  // Visits the runs under `hash` whose bound is at most `bound`, in no promised order.
  void for_each(std::uint64_t hash, double bound, const auto& has_ended, const auto& visit) {
    const auto found = buckets_.find(hash);
    if (found == buckets_.end()) return;
    Bucket& bucket = found->second;
    if (!is_ordered_) {
      std::erase_if(bucket.runs, has_ended);
      for (const Waiting& waiting : bucket.runs) visit(waiting);
      return;
    }
    while (!bucket.runs.empty() && has_ended(bucket.runs.front())) {
      std::ranges::pop_heap(bucket.runs, std::greater(), &Waiting::bound);
      bucket.runs.pop_back();
    }
    visit_heap(bucket, 0, bound, has_ended, visit);
    if (bucket.wasted_visits > bucket.runs.size()) compact(bucket, has_ended);
  }

  // Returns how many runs remain.
  std::size_t sweep(const auto& has_ended) {
    std::size_t remaining = 0;
    sweep_entries(buckets_, [&](Bucket& bucket) {
      compact(bucket, has_ended);
      remaining += bucket.runs.size();
      return bucket.runs.empty();
    });
    return remaining;
  }

 private:
  struct Bucket {
    std::vector<Waiting> runs;
    std::size_t wasted_visits = 0;
  };

  static void visit_heap(Bucket& bucket, std::size_t at, double bound, const auto& has_ended,
                         const auto& visit) {
    if (at >= bucket.runs.size() || bucket.runs[at].bound > bound) return;
    if (has_ended(bucket.runs[at])) {
      ++bucket.wasted_visits;
    } else {
      visit(bucket.runs[at]);
    }
    visit_heap(bucket, 2 * at + 1, bound, has_ended, visit);
    visit_heap(bucket, 2 * at + 2, bound, has_ended, visit);
  }

  void compact(Bucket& bucket, const auto& has_ended) const {
    bucket.wasted_visits = 0;
    if (std::erase_if(bucket.runs, has_ended) > 0 && is_ordered_) {
      std::ranges::make_heap(bucket.runs, std::greater(), &Waiting::bound);
    }
  }

  bool is_ordered_;
  ByHash<Bucket> buckets_;
};

}  // namespace semcep::cep
