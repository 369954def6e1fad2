#include "cep/negation.h"

#include <algorithm>

namespace semcep::cep {
namespace {

using patterns::Enclosure;

// The SEQ or AND in which the NOT stands.
patterns::StepRange group_of(const std::vector<Enclosure>& enclosures) {
  return enclosures[enclosures.size() - 2].group;
}

Port port_of(const Machine& machine, std::size_t step, const sparql::Slots& columns) {
  JoinKey::Columns of_matches{columns, columns};
  for (std::size_t state = 0; state < machine.states.size(); ++state) {
    const patterns::Automaton::State& at = machine.automaton.states[state];
    if (!at.complete || !at.has_event(group_of(machine.automaton.enclosures[step]))) continue;
    of_matches.certain = sparql::common(of_matches.certain, machine.bound_in(state).certain);
  }
  std::vector<std::size_t> filters;
  for (std::size_t number = 0; number < machine.filters.size(); ++number) {
    if (machine.filters[number].written->step == step) filters.push_back(number);
  }
  return machine.make_port(step, of_matches, filters);
}

bool is_on(const Node& path, const Event& event) {
  const Node* node = &path;
  while (node != nullptr && node->event->sequence > event.sequence) node = node->parent.get();
  return node != nullptr && node->event.get() == &event;
}

}  // namespace

Negation::Negation(const Machine& machine, Scope& scope, std::size_t step, const sparql::Slots& columns)
    : scope_(scope),
      enclosures_(machine.automaton.enclosures[step]),
      correlated_(machine.correlated[step]),
      window_(machine.event.window),
      port_(port_of(machine, step, columns)) {}

void Negation::remember(const Ref<Node>& node) {
  port_.key.of_event(*node, keys_);
  for (const std::uint64_t hash : keys_.hashes) {
    std::vector<Kept>& bucket = kept_[hash];
    bucket.push_back({node, keys_.bound});
    link(bucket, bucket.size() - 1);
  }
}

void Negation::link(std::vector<Kept>& bucket, std::size_t at) {
  std::size_t back = 1;
  while (back <= at && bucket[at - back].bound <= bucket[at].bound) back += bucket[at - back].to_greater;
  bucket[at].to_greater = back;
}

std::optional<Negation::Gap> Negation::gap_in(const Node& path) const {
  if (!extent_of(path, group_of(enclosures_))) return std::nullopt;
  Gap gap{.first_place = model::shifted(path.event->place, -window_.span())};
  if (!window_.counts_events()) gap.until = model::shifted(first_event(path).time, window_.span());

  for (const Enclosure& around : enclosures_) {
    if (const Extent group = around.window ? extent_of(path, around.group) : Extent{}) {
      gap.from = std::max(gap.from, model::shifted(group.last->time, -*around.window));
      gap.until = std::min(gap.until, model::shifted(group.first->time, *around.window));
    }
    if (around.op != patterns::PatternNode::Op::kSeq) continue;
    if (const Extent after = extent_of(path, around.after()))
      gap.last = std::min(gap.last, after.first->sequence - 1);
    const Extent before = extent_of(path, around.before());
    if (!before) continue;
    gap.first = std::max(gap.first, before.last->sequence + 1);
    if (around.link && !extent_of(path, around.operand)) {
      gap.until = std::min(gap.until, model::shifted(before.last->time, *around.link));
    }
  }
  return gap;
}

std::optional<model::Time> Negation::deadline(const Node& path) const {
  const std::optional<Gap> gap = gap_in(path);
  if (!gap || gap->last <= path.event->sequence || gap->until < path.event->time) return std::nullopt;
  return gap->until;
}

void Negation::veto(Match& match, Sequence seen) {
  const std::optional<Gap> gap = kept_.empty() ? std::nullopt : gap_in(*match.path);
  if (!gap) return;
  const auto is_too_early = [&](const Kept& kept) {
    const Event& event = *kept.node->event;
    return event.sequence <= seen || event.sequence < gap->first || event.time < gap->from;
  };
  port_.key.of_path(*match.path, match.solutions, keys_);
  for (const std::uint64_t hash : keys_.hashes) {
    const auto bucket = kept_.find(hash);
    if (bucket == kept_.end()) continue;
    // From the latest back, since those are the likeliest to be inside the window.
    const auto is_early_enough = [&](const Kept& kept) {
      return kept.node->event->sequence <= gap->last && kept.node->event->time <= gap->until;
    };
    const std::vector<Kept>& all = bucket->second;
    for (std::size_t end = std::ranges::partition_point(all, is_early_enough) - all.begin();
         end > 0 && !is_too_early(all[end - 1]);) {
      const Kept& kept = all[end - 1];
      const Event& event = *kept.node->event;
      end -= kept.bound < keys_.bound ? kept.to_greater : 1;
      if (event.partition != match.path->event->partition) continue;
      if (event.place < gap->first_place) break;
      if (kept.bound >= keys_.bound && !is_on(*match.path, event)) veto_by(*kept.node, match);
      if (match.solutions.empty()) return;
    }
  }
}

void Negation::veto_by(const Node& candidate, Match& match) {
  const Ref<Node> node = copy_after(match.path, candidate);
  if (correlated_) {
    node->solutions = scope_.answer(*correlated_, *node);
    if (node->solutions->empty()) return;
  }
  port_.join.keep(Join::Keep::kNotJoining, *node, *node, match.solutions, port_.filters);
}

void Negation::list_remembered(std::vector<const Node*>& nodes) const {
  for (const auto& [hash, bucket] : kept_) {
    for (const Kept& kept : bucket) nodes.push_back(kept.node.get());
  }
}

std::size_t Negation::sweep(model::Time now) {
  std::size_t remaining = 0;
  sweep_entries(kept_, [&](std::vector<Kept>& bucket) {
    std::erase_if(bucket, [&](const Kept& kept) {
      const Event& event = *kept.node->event;
      return event.place < window_.earliest(now, *event.partition);
    });
    for (std::size_t at = 0; at < bucket.size(); ++at) link(bucket, at);
    remaining += bucket.size();
    return bucket.empty();
  });
  return remaining;
}

}  // namespace semcep::cep
