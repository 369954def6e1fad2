// The shape of a pattern as a deterministic automaton over its steps. Conditions and windows play no part.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "patterns/program.h"

namespace semcep::patterns {

// Steps are numbered as they are written, so those of any part of a pattern are consecutive.
struct StepRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool has(std::size_t step) const { return step >= begin && step < end; }
};

// One part of the pattern around a step.
struct Enclosure {
  PatternNode::Op op = PatternNode::Op::kStep;
  StepRange group;
  StepRange operand;                      // the one that holds the step
  std::optional<model::Duration> window;  // of the group; a SIM's is zero
  std::optional<model::Duration> link;    // before the operand

  [[nodiscard]] StepRange before() const { return {group.begin, operand.begin}; }
  [[nodiscard]] StepRange after() const { return {operand.end, group.end}; }
};

// For each step the parts around it, outermost first. The last is the step itself.
std::vector<std::vector<Enclosure>> enclosures_of(const ComplexEvent& event);

// True for steps on different sides of an AND or a SIM.
bool are_concurrent(const std::vector<Enclosure>& around_one, std::size_t other);

struct Automaton {
  struct Transition {
    std::size_t step = 0;
    std::size_t target = 0;
  };
  struct State {
    std::vector<std::uint32_t> counts;  // of each step's events, as far as they make a difference
    std::vector<bool> can_come;         // the step may yet take an event, now or later
    bool complete = false;
    std::vector<Transition> transitions;  // in the order of their steps

    [[nodiscard]] bool has_event(std::size_t step) const { return counts[step] > 0; }
    [[nodiscard]] bool has_event(StepRange steps) const;
  };

  std::vector<std::vector<Enclosure>> enclosures;
  std::vector<State> states;  // the first has no events
};

inline constexpr std::size_t kMaxSteps = 256;

// Why the automaton would be too large to build; empty if it is not.
std::string automaton_problem(const ComplexEvent& event);
Automaton build_automaton(const ComplexEvent& event);

}  // namespace semcep::patterns
