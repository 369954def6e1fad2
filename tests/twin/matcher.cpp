#include "tests/twin/matcher.h"

#include <algorithm>
#include <tuple>

namespace semcep::twin {
namespace {

constexpr int kMostRuns = 1000;

using Partition = std::vector<const Event*>;

std::map<std::vector<Value>, Partition> partitions_of(const ComplexEvent& statement,
                                                      const std::vector<Event>& events) {
  std::map<std::vector<Value>, Partition> partitions;
  for (const Event& event : events) {
    std::vector<Value> key;
    key.reserve(statement.partition.size());
    for (const std::string& name : statement.partition) key.push_back(event.attribute(name));
    const auto names_it = [&](const Step& step) { return event.sources.contains(step.source); };
    if (std::ranges::any_of(statement.steps, names_it) && std::ranges::all_of(key, is_bound)) {
      partitions[key].push_back(&event);
    }
  }
  return partitions;
}

// The NOTs whose group has an event.
void collect_negations(const Pattern& group, const ComplexEvent& statement, const Picks& picks,
                       std::vector<std::size_t>& negations) {
  if (picks_in(group, picks).empty()) return;
  for (const Pattern& operand : group.operands) {
    if (operand.op == Pattern::Op::kStep && statement.steps[operand.step].negated) {
      negations.push_back(operand.step);
    }
    collect_negations(operand, statement, picks, negations);
  }
}

class Search {
 public:
  Search(const Scenario& scenario, int index, const Partition& partition)
      : knowledge_(scenario.knowledge),
        statement_(scenario.complex_events[index]),
        index_(index),
        partition_(partition) {}

  std::vector<Match> matches() && {
    grow({});
    return std::move(matches_);
  }

 private:
  // Rule 5: the policy says which events a run may pass over.
  void grow(const Picks& run) {
    if (++runs_ > kMostRuns) throw TooLarge();
    if (!run.empty() && is_complete(statement_, run)) finish(run);
    for (int rank = run.empty() ? 0 : run.back().rank + 1; rank < std::ssize(partition_); ++rank) {
      const std::vector<Picks> longer = extensions(run, rank);
      for (const Picks& next : longer) grow(next);
      if (run.empty() || statement_.policy == Policy::kAll) continue;
      if (statement_.policy == Policy::kStrict || !longer.empty()) break;
    }
  }

  [[nodiscard]] std::vector<Picks> extensions(const Picks& run, int rank) const {
    std::vector<Picks> longer;
    std::set<std::string> served_aliases;
    for (std::size_t index = 0; index < statement_.steps.size(); ++index) {
      const Step& step = statement_.steps[index];
      if (step.negated || !partition_[rank]->sources.contains(step.source)) continue;
      const Picks next = with(run, {partition_[rank], rank, index});
      const bool is_run = fits(next) && !Conditions(statement_, knowledge_, next).of_run().empty();
      if (is_run && served_aliases.insert(step.alias).second) longer.push_back(next);
    }
    return longer;
  }

  [[nodiscard]] bool fits(const Picks& picks) const {
    return is_in_windows(statement_, picks) && is_in_shape(statement_, picks);
  }

  void finish(const Picks& picks) {
    Match match{.picks = picks, .solutions = Conditions(statement_, knowledge_, picks).of_match()};
    std::vector<std::size_t> negations;
    collect_negations(statement_.pattern, statement_, picks, negations);
    std::optional<Seconds> deadline;
    for (const std::size_t negation : negations) {
      remove_vetoed(match, negation);
      deadline = std::max(deadline, latest_stand_in(picks, negation));
    }
    if (match.solutions.empty()) return;
    if (statement_.longest) deadline = picks.front().time() + statement_.window;
    match.has_deadline = deadline.has_value();
    match.moment = deadline ? Place{*deadline, Place::kAfterInputs, index_} : picks.back().event->place;
    matches_.push_back(std::move(match));
  }

  void remove_vetoed(Match& match, std::size_t negation) const {
    const Conditions conditions(statement_, knowledge_, match.picks);
    for (int rank = 0; rank < std::ssize(partition_); ++rank) {
      const Pick stand_in{partition_[rank], rank, negation};
      if (!stand_in.event->sources.contains(statement_.steps[negation].source)) continue;
      if (std::ranges::count(match.picks, rank, &Pick::rank) > 0 || !fits(with(match.picks, stand_in)))
        continue;
      std::erase_if(match.solutions,
                    [&](const Solution& solution) { return conditions.vetoes(stand_in, solution); });
    }
  }

  // Imagines an event after the match's last, at each second in turn.
  [[nodiscard]] std::optional<Seconds> latest_stand_in(const Picks& picks, std::size_t negation) const {
    for (Seconds time = picks.back().time() + statement_.window; time >= picks.back().time(); --time) {
      const Event imagined{.place = {.time = time}};
      if (fits(with(picks, {&imagined, picks.back().rank + 1, negation}))) return time;
    }
    return std::nullopt;
  }

  const std::vector<Fact>& knowledge_;
  const ComplexEvent& statement_;
  int index_;
  const Partition& partition_;
  int runs_ = 0;
  std::vector<Match> matches_;
};

std::vector<Place> places_of(const Match& match) {
  std::vector<Place> places;
  for (const Pick& pick : match.picks) places.push_back(pick.event->place);
  return places;
}

auto order_of(const Match& match) {
  std::vector<std::size_t> steps;
  for (const Pick& pick : match.picks) steps.push_back(pick.step);
  return std::tuple(match.moment, places_of(match), steps);
}

std::vector<Match> longest_of(const std::vector<Match>& matches) {
  std::vector<Match> kept;
  for (const Match& match : matches) {
    const auto outdoes = [&](const Match& other) {
      return other.picks.size() > match.picks.size() &&
             std::ranges::includes(places_of(other), places_of(match));
    };
    if (std::ranges::none_of(matches, outdoes)) kept.push_back(match);
  }
  return kept;
}

// A match that is kept ends all that has begun in its partition by its moment.
std::vector<Match> unconsumed(const std::vector<Match>& matches) {
  std::vector<Match> kept;
  for (const Match& match : matches) {
    const auto consumes = [&](const Match& earlier) {
      return earlier.partition == match.partition && match.picks.front().event->place <= earlier.moment;
    };
    if (std::ranges::none_of(kept, consumes)) kept.push_back(match);
  }
  return kept;
}

std::vector<Match> unsuppressed(const std::vector<Match>& matches, const ComplexEvent& statement,
                                const std::vector<Fact>& knowledge) {
  std::vector<Match> kept;
  std::map<std::vector<Value>, Seconds> last_reported;
  for (const Match& match : matches) {
    std::vector<Value> key = match.partition;
    for (const Expression& by : statement.suppress_by) {
      key.push_back(Conditions(statement, knowledge, match.picks).value_of(by, match.solutions));
    }
    if (last_reported.contains(key) && match.moment.time - last_reported[key] <= *statement.suppress)
      continue;
    last_reported[key] = match.moment.time;
    kept.push_back(match);
  }
  return kept;
}

}  // namespace

std::vector<Match> find_matches(const Scenario& scenario, int index, const std::vector<Event>& events) {
  const ComplexEvent& statement = scenario.complex_events[index];
  std::vector<Match> matches;
  for (const auto& [key, partition] : partitions_of(statement, events)) {
    for (Match& match : Search(scenario, index, partition).matches()) {
      const Conditions conditions(statement, scenario.knowledge, match.picks);
      if (statement.having && conditions.value_of(*statement.having, match.solutions) != Value(true))
        continue;
      match.partition = key;
      matches.push_back(std::move(match));
    }
  }
  std::ranges::sort(matches, {}, order_of);
  if (statement.longest) matches = longest_of(matches);
  if (statement.consume) matches = unconsumed(matches);
  if (statement.suppress) matches = unsuppressed(matches, statement, scenario.knowledge);
  return matches;
}

}  // namespace semcep::twin
