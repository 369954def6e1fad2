// Rules 1 and 2 of a match: shape and windows.
#pragma once

#include <compare>
#include <set>
#include <string>
#include <vector>

#include "tests/twin/scenario.h"

namespace semcep::twin {

// Where an event or a deadline stands in the one order of a run.
struct Place {
  static constexpr int kAfterInputs = 1'000'000;
  Seconds time = 0;
  int input = 0;       // the input event that it is or that caused it; kAfterInputs for a deadline
  int statement = -1;  // the complex event that it is a match or a deadline of
  int serial = 0;
  bool operator==(const Place&) const = default;
  std::strong_ordering operator<=>(const Place&) const = default;
};

struct Event {
  Place place;
  std::set<std::string> sources;  // its stream and its logical events
  std::vector<std::pair<std::string, Value>> attributes;

  [[nodiscard]] Value attribute(const std::string& name) const;
};

// An event given to a step.
struct Pick {
  const Event* event = nullptr;
  int rank = 0;  // among the events of its partition
  std::size_t step = 0;

  [[nodiscard]] Seconds time() const { return event->place.time; }
};

using Picks = std::vector<Pick>;  // in the order of their events

Picks picks_in(const Pattern& pattern, const Picks& picks);
// With `pick` in its place.
Picks with(Picks picks, const Pick& pick);

// No rule of order or count is broken so far; more events may be needed.
bool is_in_shape(const ComplexEvent& event, const Picks& picks);
bool is_in_windows(const ComplexEvent& event, const Picks& picks);
// No more events are needed.
bool is_complete(const ComplexEvent& event, const Picks& picks);
// Neither another branch of an OR nor a later operand of a SEQ has an event.
bool can_still_come(const ComplexEvent& event, const Picks& picks, std::size_t step);

}  // namespace semcep::twin
