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

  // Visits once each run at `port` that the event of `node` may extend, with the state that this leads to.
  void for_each_candidate(std::size_t port, const Node& node, const auto& visit) {
    machine_.ports[port].key.of_event(node, keys_);
    const Event& event = *node.event;
    const std::uint64_t look = ++looks_;
    const auto has_ended = [&](const Waiting& waiting) { return ended(waiting, event.time, event.sequence); };
    for (const std::uint64_t hash : keys_.hashes) {
      indexes_[port].for_each(hash, keys_.bound, has_ended, [&](const Waiting& waiting) {
        Run& run = *waiting.run;
        if (std::exchange(run.look, look) != look && run.head->event->partition == event.partition) {
          visit(run, waiting.target);
        }
      });
    }
  }
  [[nodiscard]] bool any_wait_at(std::size_t port) const { return !indexes_[port].empty(); }

  // Drops the runs that have ended, and returns how many entries remain.
  std::size_t sweep(model::Time now);

 private:
  // Under NEXT, a run ends after the event that extends it, which is `current` while it is at hand.
  [[nodiscard]] bool ended(const Run& run, model::Time now, Sequence current) const {
    const Event& last = *run.head->event;
    const Partition& partition = *last.partition;
    if (run.head->best_start < window_.earliest(now, partition) || last.sequence <= partition.consumed)
      return true;
    if (policy_ == patterns::Policy::kNext) return run.extended_by != 0 && run.extended_by != current;
    return policy_ == patterns::Policy::kStrict && last.ordinal + 1 < partition.events;
  }
  [[nodiscard]] bool ended(const Waiting& waiting, model::Time now, Sequence current) const {
    return now > waiting.until || ended(*waiting.run, now, current);
  }

  std::uint64_t hash_of_future(const Node& head, const model::SharedTable& solutions, std::size_t state);
  bool has_future(const Run& run, const Node& head, const model::SharedTable& solutions, std::size_t state);
  [[nodiscard]] model::Time latest_time_for(std::size_t step, const Node& head) const;

  const Machine& machine_;
  Scope& scope_;
  Pool<Run>& pool_;
  OuterWindow window_;
  patterns::Policy policy_;
  std::vector<RunIndex> indexes_;  // by port
  ByHash<Ref<Run>> by_future_;     // those that others may merge with
  Keys keys_;
  std::uint64_t looks_ = 0;
};

}  // namespace semcep::cep
