#include "engine/sieve.h"

#include <algorithm>
#include <utility>

#include "patterns/automaton.h"

namespace semcep::engine {
namespace {

using enrichment::Selected;
using model::Time;
using patterns::Enclosure;

bool is_needed(const patterns::Automaton& automaton, std::size_t step) {
  return std::ranges::all_of(automaton.states,
                             [&](const auto& state) { return !state.complete || state.has_event(step); });
}

bool comes_before(const patterns::Automaton& automaton, std::size_t step, std::size_t other) {
  return std::ranges::any_of(automaton.enclosures[step], [&](const Enclosure& around) {
    return around.op == patterns::PatternNode::Op::kSeq && around.after().has(other);
  });
}

}  // namespace

Sieve::Sieve(const patterns::ComplexEvent& event, std::span<const Cursor> cursors)
    : window_(event.window->length) {
  if (cursors.size() < 2) return;
  const patterns::Automaton automaton = patterns::build_automaton(event);
  for (std::size_t number = 0; number < cursors.size(); ++number) {
    const std::size_t step = cursors[number].step;
    if (std::ranges::count(cursors, step, &Cursor::step) > 1 || !is_needed(automaton, step)) continue;
    needed_.push_back({number});
    for (const Cursor& other : cursors) {
      needed_.back().reaches.push_back({.before = comes_before(automaton, step, other.step) ? 0 : window_,
                                        .after = comes_before(automaton, other.step, step) ? 0 : window_});
    }
  }
}

void Sieve::narrow(const Round& round, std::span<Cursor> cursors) {
  if (needed_.empty()) return;
  for (Needed& needed : needed_) {
    const Cursor& cursor = cursors[needed.cursor];
    needed.earlier = needed.latest;
    if (!cursor.events().empty())
      needed.latest = std::max(needed.latest, round.batches[cursor.stream].times[cursor.events().back().row]);
  }
  const Needed& pivot = *rarest(cursors, nullptr);
  const double length_of_round =
      static_cast<double>(round.clock) - static_cast<double>(std::exchange(clock_, round.clock));
  const double length_of_windows =
      static_cast<double>(cursors[pivot.cursor].events().size()) * static_cast<double>(window_);
  if (length_of_windows > length_of_round) return;

  std::size_t events = 0;
  for (const Cursor& cursor : cursors) events += cursor.events().size();
  if (kept_.size() < events) kept_.resize(2 * events);
  Selected* room = kept_.data();
  for (std::size_t number = 0; number < cursors.size(); ++number) {
    if (number != pivot.cursor) room = keep_near(pivot, number, round, cursors, room);
  }
  if (const Needed* second = rarest(cursors, &pivot)) keep_near(*second, pivot.cursor, round, cursors, room);
}

void Sieve::resume_at(Time clock) {
  clock_ = clock;
  for (Needed& needed : needed_) needed.latest = clock;
}

const Sieve::Needed* Sieve::rarest(std::span<const Cursor> cursors, const Needed* but) const {
  const Needed* found = nullptr;
  for (const Needed& needed : needed_) {
    if (&needed == but) continue;
    if (found == nullptr || cursors[needed.cursor].events().size() < cursors[found->cursor].events().size())
      found = &needed;
  }
  return found;
}

// Narrows the cursor `number` to the events in reach of a needed one. They go to `room`, whose rest is
// returned.
Selected* Sieve::keep_near(const Needed& needed, std::size_t number, const Round& round,
                           std::span<Cursor> cursors, Selected* room) const {
  const Reach reach = needed.reaches[number];
  Cursor& cursor = cursors[number];
  const Time* const times = round.batches[cursor.stream].times.data();
  const Selected* next = cursor.next;
  Selected* end = room;
  const auto keep_between = [&](Time from, Time until) {
    while (next != cursor.end && times[next->row] < from) ++next;
    while (next != cursor.end && times[next->row] <= until) *end++ = *next++;
  };

  keep_between(model::kDawn, model::shifted(needed.earlier, reach.after));
  const Cursor& pivot = cursors[needed.cursor];
  for (const Selected& event : pivot.events()) {
    const Time time = round.batches[pivot.stream].times[event.row];
    keep_between(model::shifted(time, -reach.before), model::shifted(time, reach.after));
  }
  // What comes after the clock is not known yet.
  keep_between(model::shifted(round.clock, -reach.before), model::kForever);
  cursor.set_events({room, end});
  return end;
}

}  // namespace semcep::engine
