#include "cep/runs.h"

#include <algorithm>

namespace semcep::cep {

Runs::Runs(const Machine& machine, Scope& scope, Pool<Run>& pool)
    : machine_(machine),
      scope_(scope),
      pool_(pool),
      window_(machine.event.window),
      policy_(machine.event.policy) {
  for (const Port& port : machine.ports) ports_.push_back({.index = RunIndex(port.key.is_ordered())});
}

std::size_t Runs::add(const Ref<Node>& head, model::SharedTable solutions, std::size_t state) {
  const State& at = machine_.states[state];
  const model::Time closes =
      window_.counts_events() ? model::kForever : model::shifted(head->best_start, window_.span());
  for (const Edge& edge : at.edges)
    ports_[edge.port].open_until = std::max(ports_[edge.port].open_until, closes);

  const std::uint64_t future = at.merges ? hash_of_future(*head, solutions, state) : 0;
  if (at.merges && merge(future, head, solutions, state)) return 1;
  const Ref<Run> run = pool_.take();
  run->set_head(head);
  run->solutions = std::move(solutions);
  run->state = state;
  if (at.merges) by_future_.insert(future, run);
  std::size_t entries = 1;
  for (const Edge& edge : at.edges) {
    const Port& port = machine_.ports[edge.port];
    const model::Time until =
        machine_.has_inner_windows ? latest_time_for(port.step, *head) : model::kForever;
    if (until < head->event->time) continue;
    port.key.of_path(*head, model::rows_of(run->solutions), keys_);
    for (const std::uint64_t hash : keys_.hashes)
      ports_[edge.port].index.insert(hash, {run, keys_.bound, until, &edge});
    entries += keys_.hashes.size();
  }
  return entries;
}

// Makes `head` an alternative in the run with the same future, if there is one.
bool Runs::merge(std::uint64_t future, const Ref<Node>& head, const model::SharedTable& solutions,
                 std::size_t state) {
  bool is_merged = false;
  by_future_.visit(future, [&](const Ref<Run>& run) {
    if (ended(*run, head->event->time, 0)) return true;
    if (is_merged || !has_future(*run, *head, solutions, state)) return false;
    head->best_start = std::max(head->start, run->best_start);
    head->alternative = std::move(run->head);
    run->set_head(head);
    is_merged = true;
    return false;
  });
  return is_merged;
}

std::uint64_t Runs::hash_of_future(const Node& head, const model::SharedTable& solutions, std::size_t state) {
  std::uint64_t hash =
      model::hash_of(model::rows_of(solutions).cells(), model::mix(head.event->partition->hash, state));
  for (const patterns::Reference* reference : machine_.states[state].remembered) {
    hash = scope_.read(*reference, head).hash(hash);
  }
  return hash;
}

bool Runs::has_future(const Run& run, const Node& head, const model::SharedTable& solutions,
                      std::size_t state) {
  const auto agrees = [&](const patterns::Reference* reference) {
    return scope_.read(*reference, *run.head) == scope_.read(*reference, head);
  };
  return run.state == state && run.partition == head.event->partition.get() &&
         (run.solutions == solutions || model::rows_of(run.solutions) == model::rows_of(solutions)) &&
         std::ranges::all_of(machine_.states[state].remembered, agrees);
}

model::Time Runs::latest_time_for(std::size_t step, const Node& head) const {
  model::Time until = model::kForever;
  for (const patterns::Enclosure& around : machine_.automaton.enclosures[step]) {
    if (const Extent group = around.window ? extent_of(head, around.group) : Extent{}) {
      until = std::min(until, model::shifted(group.first->time, *around.window));
    }
    if (!around.link || extent_of(head, around.operand)) continue;
    if (const Extent before = extent_of(head, around.before())) {
      until = std::min(until, model::shifted(before.last->time, *around.link));
    }
  }
  return until;
}

std::size_t Runs::sweep(model::Time now) {
  std::size_t remaining = 0;
  for (AtPort& port : ports_)
    remaining += port.index.sweep([&](const Waiting& waiting) { return ended(waiting, now, 0); });
  by_future_.sweep([&](const Ref<Run>& run) {
    if (ended(*run, now, 0)) return true;
    remaining += trim_alternatives(*run->head, window_.earliest(now, *run->partition));
    return false;
  });
  return remaining;
}

}  // namespace semcep::cep
