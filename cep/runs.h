// The runs of a statement that wait for more events.
#pragma once

#include <vector>

#include "cep/machine.h"
#include "cep/run_index.h"
#include "cep/window.h"

namespace semcep::cep {

class Runs {
 public:
  Runs(const Machine& machine, Scope& scope, Pool<Run>& pool);

  // Lets the run that ends with `head` wait in `state`, which has edges. Returns how many entries that took.
  std::size_t add(const Ref<Node>& head, model::SharedTable solutions, std::size_t state);

  // Visits once each run at `port` that the `current` event may extend, with the edge that it would take.
  void for_each_candidate(std::size_t port, const Keys& keys, const Partition& partition, model::Time now,
                          Sequence current, const auto& visit) {
    const std::uint64_t look = ++looks_;
    const auto has_ended = [&](const Waiting& waiting) { return ended(waiting, now, current); };
    for (const std::uint64_t hash : keys.hashes) {
      ports_[port].index.for_each(hash, keys.bound, has_ended, [&](const Waiting& waiting) {
        Run& run = *waiting.run;
        if (std::exchange(run.look, look) != look && run.partition == &partition) visit(run, *waiting.edge);
      });
    }
  }
  // It may err towards true.
  [[nodiscard]] bool any_wait_at(std::size_t port, model::Time now) const {
    return now <= ports_[port].open_until && !ports_[port].index.empty();
  }

  // Drops the runs that have ended, and returns how many entries remain.
  std::size_t sweep(model::Time now);

 private:
  struct AtPort {
    model::Time open_until = model::kDawn;  // no run outlasts it
    RunIndex index;
  };

  // Under NEXT, a run ends after the event that extends it, which is `current` while it is at hand.
  [[nodiscard]] bool ended(const Run& run, model::Time now, Sequence current) const {
    const Partition& partition = *run.partition;
    if (run.best_start < window_.earliest(now, partition) || run.sequence <= partition.consumed) return true;
    if (policy_ == patterns::Policy::kNext) return run.extended_by != 0 && run.extended_by != current;
    return policy_ == patterns::Policy::kStrict && run.ordinal + 1 < partition.events;
  }
  [[nodiscard]] bool ended(const Waiting& waiting, model::Time now, Sequence current) const {
    return now > waiting.until || ended(*waiting.run, now, current);
  }

  bool merge(std::uint64_t future, const Ref<Node>& head, const model::SharedTable& solutions,
             std::size_t state);
  std::uint64_t hash_of_future(const Node& head, const model::SharedTable& solutions, std::size_t state);
  bool has_future(const Run& run, const Node& head, const model::SharedTable& solutions, std::size_t state);
  [[nodiscard]] model::Time latest_time_for(std::size_t step, const Node& head) const;

  const Machine& machine_;
  Scope& scope_;
  Pool<Run>& pool_;
  OuterWindow window_;
  patterns::Policy policy_;
  std::vector<AtPort> ports_;
  HashChains<Ref<Run>> by_future_;  // those that others may merge with
  Keys keys_;
  std::uint64_t looks_ = 0;
};

}  // namespace semcep::cep
