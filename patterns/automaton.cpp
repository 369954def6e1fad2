#include "patterns/automaton.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "model/text.h"

namespace semcep::patterns {
namespace {

using Op = PatternNode::Op;
using State = Automaton::State;

constexpr double kMaxStates = 65'536;

StepRange steps_of(const PatternNode& node) {
  if (node.op == Op::kStep) return {node.step, node.step + 1};
  return {steps_of(node.operands.front()).begin, steps_of(node.operands.back()).end};
}

void collect_enclosures(const PatternNode& node, std::vector<Enclosure>& around,
                        std::vector<std::vector<Enclosure>>& found) {
  const StepRange group = steps_of(node);
  around.push_back({.op = node.op, .group = group, .operand = group, .window = node.window});
  if (node.op == Op::kSim) around.back().window = 0;
  if (node.op == Op::kStep) found[node.step] = around;
  for (const PatternNode& operand : node.operands) {
    around.back().operand = steps_of(operand);
    around.back().link = operand.link;
    collect_enclosures(operand, around, found);
  }
  around.pop_back();
}

// Beyond this count, more events of an open repetition change nothing.
std::size_t highest_count(const Step& step) {
  if (step.negated) return 0;
  return step.most == Step::kUnlimited ? std::max<std::size_t>(step.least, 1) : step.most;
}

// Counted without building them, as doubles so that no pattern overflows the count.
struct StateCount {
  double all = 1;
  double complete = 1;
  bool may_be_empty = true;
};

StateCount count_states(const ComplexEvent& event, const PatternNode& node) {
  if (node.op == Op::kStep) {
    const Step& step = event.steps[node.step];
    const double all = static_cast<double>(highest_count(step)) + 1;
    const std::size_t least = step.negated ? 0 : step.least;
    return {all, all - static_cast<double>(least), least == 0};
  }
  StateCount total;
  if (node.op == Op::kOr) total = {1, 0, false};
  for (const PatternNode& operand : node.operands) {
    const StateCount part = count_states(event, operand);
    if (node.op == Op::kOr) {
      total.all += part.all - 1;
      total.complete += part.complete - (part.may_be_empty && total.may_be_empty ? 1 : 0);
      total.may_be_empty = total.may_be_empty || part.may_be_empty;
    } else {
      total.all = node.op == Op::kSeq ? total.all + total.complete * (part.all - 1) : total.all * part.all;
      total.complete *= part.complete;
      total.may_be_empty = total.may_be_empty && part.may_be_empty;
    }
  }
  return total;
}

class Builder {
 public:
  explicit Builder(const ComplexEvent& event) : event_(event) {
    automaton_.enclosures = enclosures_of(event);
  }

  Automaton build() && {
    state_with(std::vector<std::uint32_t>(event_.steps.size()));
    for (std::size_t next = 0; next < automaton_.states.size(); ++next) explore(next);
    automaton_.states.front().complete = false;  // a match has at least one event
    return std::move(automaton_);
  }

 private:
  std::size_t state_with(const std::vector<std::uint32_t>& counts) {
    const auto [known, is_new] = numbers_.try_emplace(counts, automaton_.states.size());
    if (is_new) automaton_.states.push_back({.counts = counts});
    return known->second;
  }

  void explore(std::size_t number) {
    State state = automaton_.states[number];
    state.complete = is_complete(state, event_.pattern);
    for (std::size_t step = 0; step < event_.steps.size(); ++step) {
      state.can_come.push_back(can_come(state, step));
    }
    std::vector<std::size_t> ready;
    collect_ready(state, event_.pattern, ready);
    for (const std::size_t step : ready) {
      std::vector<std::uint32_t> counts = state.counts;
      if (counts[step] < highest_count(event_.steps[step])) ++counts[step];
      state.transitions.push_back({step, state_with(counts)});
    }
    automaton_.states[number] = std::move(state);
  }

  [[nodiscard]] bool is_complete(const State& state, const PatternNode& node) const {
    if (node.op == Op::kStep) {
      const Step& step = event_.steps[node.step];
      return step.negated || state.counts[node.step] >= step.least;
    }
    const auto complete = [&](const PatternNode& operand) { return is_complete(state, operand); };
    if (node.op != Op::kOr) return std::ranges::all_of(node.operands, complete);
    for (const PatternNode& branch : node.operands) {
      if (state.has_event(steps_of(branch))) return complete(branch);
    }
    return std::ranges::any_of(node.operands, complete);
  }

  [[nodiscard]] bool can_come(const State& state, std::size_t step) const {
    if (event_.steps[step].negated || state.counts[step] >= event_.steps[step].most) return false;
    return std::ranges::none_of(automaton_.enclosures[step], [&](const Enclosure& around) {
      if (around.op == Op::kSeq) return state.has_event(around.after());
      return around.op == Op::kOr && (state.has_event(around.before()) || state.has_event(around.after()));
    });
  }

  // The steps that can take the very next event.
  void collect_ready(const State& state, const PatternNode& node, std::vector<std::size_t>& ready) const {
    if (node.op == Op::kStep && state.can_come[node.step]) ready.push_back(node.step);
    for (const PatternNode& operand : node.operands) {
      collect_ready(state, operand, ready);
      if (node.op == Op::kSeq && !is_complete(state, operand)) break;
    }
  }

  const ComplexEvent& event_;
  Automaton automaton_;
  std::map<std::vector<std::uint32_t>, std::size_t> numbers_;
};

}  // namespace

bool State::has_event(StepRange steps) const {
  for (std::size_t step = steps.begin; step < steps.end; ++step) {
    if (has_event(step)) return true;
  }
  return false;
}

std::vector<std::vector<Enclosure>> enclosures_of(const ComplexEvent& event) {
  std::vector<std::vector<Enclosure>> found(event.steps.size());
  std::vector<Enclosure> around;
  collect_enclosures(event.pattern, around, found);
  return found;
}

bool are_concurrent(const std::vector<Enclosure>& around_one, std::size_t other) {
  return std::ranges::any_of(around_one, [&](const Enclosure& around) {
    return (around.op == Op::kAnd || around.op == Op::kSim) && around.group.has(other) &&
           !around.operand.has(other);
  });
}

std::string automaton_problem(const ComplexEvent& event) {
  if (event.steps.size() > kMaxSteps) {
    return fmt::format("the pattern has {} steps, and at most {} are allowed", event.steps.size(), kMaxSteps);
  }
  if (count_states(event, event.pattern).all <= kMaxStates) return {};
  return fmt::format(
      "the pattern needs more than {} automaton states; each operand of an AND or SIM, each optional step "
      "and "
      "each TIMES count multiplies them",
      model::with_thousands(static_cast<std::uint64_t>(kMaxStates)));
}

Automaton build_automaton(const ComplexEvent& event) { return Builder(event).build(); }

}  // namespace semcep::patterns
