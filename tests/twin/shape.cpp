#include "tests/twin/shape.h"

#include <algorithm>

namespace semcep::twin {
namespace {

using Op = Pattern::Op;

Seconds span_of(const Picks& picks) { return picks.back().time() - picks.front().time(); }

bool is_complete(const Pattern& pattern, const std::vector<Step>& steps, const Picks& all) {
  const Picks picks = picks_in(pattern, all);
  if (picks.empty()) return may_be_empty(pattern, steps);
  if (pattern.op == Op::kStep) return std::ssize(picks) >= steps[pattern.step].least;
  return std::ranges::all_of(pattern.operands, [&](const Pattern& operand) {
    const bool other_branch = pattern.op == Op::kOr && picks_in(operand, picks).empty();
    return other_branch || is_complete(operand, steps, picks);
  });
}

bool is_in_sequence(const Pattern& sequence, const std::vector<Step>& steps, const Picks& picks) {
  for (std::size_t later = 0; later < sequence.operands.size(); ++later) {
    const Picks after = picks_in(sequence.operands[later], picks);
    for (std::size_t earlier = 0; earlier < later && !after.empty(); ++earlier) {
      const Picks before = picks_in(sequence.operands[earlier], picks);
      if (!is_complete(sequence.operands[earlier], steps, picks)) return false;
      if (!before.empty() && before.back().rank > after.front().rank) return false;
    }
  }
  return true;
}

bool is_in_shape(const Pattern& pattern, const std::vector<Step>& steps, const Picks& all) {
  const Picks picks = picks_in(pattern, all);
  if (picks.empty()) return true;
  if (pattern.op == Op::kStep) return std::ssize(picks) <= steps[pattern.step].most;
  if (pattern.op == Op::kSeq && !is_in_sequence(pattern, steps, picks)) return false;
  if (pattern.op == Op::kSim && span_of(picks) != 0) return false;
  const auto is_used = [&](const Pattern& operand) { return !picks_in(operand, picks).empty(); };
  if (pattern.op == Op::kOr && std::ranges::count_if(pattern.operands, is_used) > 1) return false;
  return std::ranges::all_of(pattern.operands,
                             [&](const Pattern& operand) { return is_in_shape(operand, steps, picks); });
}

bool is_in_windows(const Pattern& pattern, const std::vector<Step>& steps, const Picks& picks) {
  std::optional<Seconds> previous_end;
  for (const Pattern& operand : pattern.operands) {
    const Picks own = picks_in(operand, picks);
    if (own.empty()) continue;
    if (operand.window && span_of(own) > *operand.window) return false;
    if (operand.link && previous_end && own.front().time() - *previous_end > *operand.link) return false;
    if (!is_in_windows(operand, steps, own)) return false;
    if (operand.op != Op::kStep || !steps[operand.step].negated) previous_end = own.back().time();
  }
  return true;
}

}  // namespace

Value Event::attribute(const std::string& name) const {
  for (const auto& [key, value] : attributes) {
    if (key == name) return value;
  }
  return {};
}

Picks picks_in(const Pattern& pattern, const Picks& picks) {
  Picks inside;
  for (const Pick& pick : picks) {
    if (contains(pattern, pick.step)) inside.push_back(pick);
  }
  return inside;
}

Picks with(Picks picks, const Pick& pick) {
  picks.insert(std::ranges::upper_bound(picks, pick.rank, {}, &Pick::rank), pick);
  return picks;
}

bool is_in_shape(const ComplexEvent& event, const Picks& picks) {
  return is_in_shape(event.pattern, event.steps, picks);
}

bool is_in_windows(const ComplexEvent& event, const Picks& picks) {
  const int length = event.counts_events ? picks.back().rank - picks.front().rank + 1 : span_of(picks);
  return length <= event.window && is_in_windows(event.pattern, event.steps, picks);
}

bool is_complete(const ComplexEvent& event, const Picks& picks) {
  return is_complete(event.pattern, event.steps, picks);
}

bool can_still_come(const ComplexEvent& event, const Picks& picks, std::size_t step) {
  return std::ranges::none_of(picks, [&](const Pick& pick) {
    const Op op = group_of(event.pattern, step, pick.step).op;
    return op == Op::kOr || (op == Op::kSeq && pick.step > step);
  });
}

}  // namespace semcep::twin
