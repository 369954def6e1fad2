// The runs that wait at one port, by the hash of their partition and join values. Where the join has a `<` or
// `>`, those of one hash are a heap, whose top holds exactly the runs that an event can satisfy. Runs that
// have ended stay until they are met or swept.
#pragma once

#include <algorithm>
#include <vector>

#include "cep/buckets.h"
#include "cep/graph.h"
#include "cep/hash_chains.h"

namespace semcep::cep {

struct Edge;

struct Waiting {
  Ref<Run> run;
  double bound = 0;
  model::Time until = 0;  // as the windows of groups and links allow
  const Edge* edge = nullptr;
};

class RunIndex {
 public:
  explicit RunIndex(bool is_ordered) : is_ordered_(is_ordered) {}

  [[nodiscard]] bool empty() const { return size_ == 0; }

  void insert(std::uint64_t hash, Waiting waiting) {
    ++size_;
    if (!is_ordered_) return chains_.insert(hash, std::move(waiting));
    Heap& heap = heaps_[hash];
    heap.is_idle = false;
    heap.runs.push_back(std::move(waiting));
    std::ranges::push_heap(heap.runs, std::greater(), &Waiting::bound);
  }

  // Visits the runs under `hash` whose bound is at most `bound`, in no promised order.
  void for_each(std::uint64_t hash, double bound, const auto& has_ended, const auto& visit) {
    if (is_ordered_) return for_each_in_heap(hash, bound, has_ended, visit);
    chains_.visit(hash, [&](const Waiting& waiting) {
      if (has_ended(waiting)) {
        --size_;
        return true;
      }
      visit(waiting);
      return false;
    });
  }

  // Returns how many runs remain.
  std::size_t sweep(const auto& has_ended) {
    if (!is_ordered_) return size_ = chains_.sweep(has_ended);
    // A heap that is still in use keeps its memory, even while it is empty.
    sweep_entries(heaps_, [&](Heap& heap) {
      compact(heap, has_ended);
      return std::exchange(heap.is_idle, true) && heap.runs.empty();
    });
    return size_;
  }

 private:
  struct Heap {
    std::vector<Waiting> runs;
    std::size_t wasted_visits = 0;
    bool is_idle = false;  // since the last sweep
  };

  void for_each_in_heap(std::uint64_t hash, double bound, const auto& has_ended, const auto& visit) {
    const auto found = heaps_.find(hash);
    if (found == heaps_.end()) return;
    Heap& heap = found->second;
    while (!heap.runs.empty() && heap.runs.front().bound <= bound && has_ended(heap.runs.front())) {
      std::ranges::pop_heap(heap.runs, std::greater(), &Waiting::bound);
      heap.runs.pop_back();
      --size_;
    }
    if (heap.runs.empty() || heap.runs.front().bound > bound) return;
    visit_from(heap, 0, bound, has_ended, visit);
    if (heap.wasted_visits > heap.runs.size()) compact(heap, has_ended);
  }

  static void visit_from(Heap& heap, std::size_t at, double bound, const auto& has_ended, const auto& visit) {
    if (has_ended(heap.runs[at])) {
      ++heap.wasted_visits;
    } else {
      visit(heap.runs[at]);
    }
    for (const std::size_t child : {2 * at + 1, 2 * at + 2}) {
      if (child < heap.runs.size() && heap.runs[child].bound <= bound)
        visit_from(heap, child, bound, has_ended, visit);
    }
  }

  void compact(Heap& heap, const auto& has_ended) {
    heap.wasted_visits = 0;
    const std::size_t ended = std::erase_if(heap.runs, has_ended);
    size_ -= ended;
    if (ended > 0) std::ranges::make_heap(heap.runs, std::greater(), &Waiting::bound);
  }

  std::size_t size_ = 0;
  bool is_ordered_;
  HashChains<Waiting> chains_;
  ByHash<Heap> heaps_;
};

}  // namespace semcep::cep
