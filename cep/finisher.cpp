#include "cep/finisher.h"

#include <algorithm>

namespace semcep::cep {
namespace {

constexpr auto kDeadlineOf = [](const Ref<Match>& match) { return match->time; };

bool reads_variables(const Machine& machine) {
  const auto is_negated = [&](std::size_t step) { return machine.event.steps[step].negated; };
  for (std::size_t step = 0; step < machine.event.steps.size(); ++step) {
    if (is_negated(step) && !machine.conditions.steps[step].outputs.empty()) return true;
  }
  return !machine.conditions.reported.empty() ||
         std::ranges::any_of(machine.filters, [&](const Filter& filter) {
           return is_negated(filter.written->step) && !filter.formula.variables.empty();
         });
}

}  // namespace

Finisher::Finisher(const Machine& machine, Scope& scope, Solver& solver, Pool<Match>& matches,
                   model::Account& account, Output output)
    : event_(machine.event),
      merges_(machine.merges),
      solver_(solver),
      account_(account),
      matches_(matches),
      variables_(reads_variables(machine) ? solver.columns() : sparql::Slots()),
      negation_of_(event_.steps.size()),
      reporter_(machine, scope, variables_, std::move(output)) {
  for (std::size_t step = 0; step < event_.steps.size(); ++step) {
    if (event_.steps[step].negated)
      negation_of_[step] = &negations_.emplace_back(machine, scope, step, variables_);
  }
  lists_trails_ = negations_.empty() && variables_.empty() && reporter_.takes_trails() &&
                  std::ranges::none_of(machine.states, [](const State& state) {
                    return state.complete && state.has_waiting_filter;
                  });
}

void Finisher::complete(const Ref<Node>& last, const State& state, std::int64_t earliest) {
  if (!lists_trails_ && !merges_) return complete_path(last, state);
  trail_.resize(last->length);
  if (lists_trails_) {
    MatchList& trails = reporter_.trails();
    return for_each_path(*last, earliest, trail_, [&](Trail trail) {
      trails.add(trail);
      account_.require_room(trails.memory());
    });
  }
  for_each_path(*last, earliest, trail_, [&](Trail trail) {
    Ref<Node> path;
    for (const Node* node : trail) path = copy_after(path, *node);
    complete_path(std::move(path), state);
  });
}

// `path` has no alternatives.
void Finisher::complete_path(Ref<Node> path, const State& state) {
  Ref<Match> match = matches_.take();
  match->path = std::move(path);
  if (!variables_.empty() || state.has_waiting_filter) {
    solver_.solve(*match->path, std::nullopt, match->solutions);
    if (match->solutions.empty()) return;
  }
  if (variables_.empty()) match->solutions = model::kEmptySolution;
  if (!survives(*match, 0)) return;

  const std::optional<model::Time> deadline = deadline_of(*match->path);
  match->time = deadline.value_or(match->path->event->time);
  deadline ? hold(std::move(match)) : moment_.push_back(std::move(match));
}

void Finisher::hold(Ref<Match> match) {
  pending_.push_back(std::move(match));
  std::ranges::push_heap(pending_, std::greater(), kDeadlineOf);
}

void Finisher::resume_waiting(const Ref<Node>& path, const model::Table& solutions, model::Time deadline) {
  if (solutions.width() != variables_.size()) model::StateReader::fail();
  Ref<Match> match = matches_.take();
  match->path = path;
  match->solutions = solutions;
  match->time = deadline;
  hold(std::move(match));
}

std::vector<const Node*> Finisher::remembered() const {
  std::vector<const Node*> nodes;
  for (const Negation& negation : negations_) negation.list_remembered(nodes);
  std::ranges::sort(nodes, {}, [](const Node* node) { return std::pair(node->event->sequence, node->step); });
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

bool Finisher::survives(Match& match, Sequence seen) {
  for (Negation& negation : negations_) {
    negation.veto(match, seen);
    if (match.solutions.empty()) return false;
  }
  return true;
}

bool Finisher::still_stands(Match& match) {
  const Event& last = *match.path->event;
  return last.sequence > last.partition->consumed && !match.solutions.empty() &&
         survives(match, last.sequence);
}

std::optional<model::Time> Finisher::deadline_of(const Node& path) const {
  if (event_.longest && event_.window) return model::shifted(first_event(path).time, event_.window->length);
  std::optional<model::Time> latest;
  for (const Negation& negation : negations_) latest = std::max(latest, negation.deadline(path));
  return latest;
}

void Finisher::pass_deadline(Sequence latest) {
  const model::Time deadline = next_deadline();
  while (has_pending() && next_deadline() == deadline) {
    std::ranges::pop_heap(pending_, std::greater(), kDeadlineOf);
    if (still_stands(*pending_.back())) moment_.push_back(std::move(pending_.back()));
    pending_.pop_back();
  }
  report(Occasion::kDeadline, latest);
}

Pending Finisher::pending() {
  Pending standing;
  for (const Ref<Match>& match : pending_) {
    if (still_stands(*match))
      standing = {standing.matches + 1, std::max(standing.last_deadline, match->time)};
  }
  return standing;
}

void Finisher::report(Occasion occasion, Sequence latest) {
  if (!variables_.empty()) {
    for (const Ref<Match>& match : moment_) solver_.add_repetitions(*match->path, match->solutions);
  }
  reporter_.report(moment_, occasion, latest);
}

std::size_t Finisher::sweep(model::Time now) {
  std::size_t remaining = 0;
  for (Negation& negation : negations_) remaining += negation.sweep(now);
  return remaining;
}

}  // namespace semcep::cep
