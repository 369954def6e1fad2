// What becomes of a path that completes the pattern: its solutions, its NOTs and its deadline.
#pragma once

#include <deque>
#include <vector>

#include "cep/negation.h"
#include "cep/reporter.h"
#include "cep/solver.h"

namespace semcep::cep {

class Finisher {
 public:
  Finisher(const Machine& machine, Scope& scope, Solver& solver, Pool<Match>& matches,
           model::Account& account, Output output);

  // `node` is a negated step's event, with no parent.
  void remember(const Ref<Node>& node) { negation_of_[node->step]->remember(node); }

  // `last` is of the latest event, and must live to the end of the moment. Its paths count from `earliest`
  // on.
  void complete(const Ref<Node>& last, const State& state, std::int64_t earliest);
  void end_moment(Sequence latest) {
    if (reporter_.trails().size() > 0) reporter_.report_trails(latest);
    if (!moment_.empty()) report(Occasion::kEvent, latest);
  }

  [[nodiscard]] model::Time next_deadline() const {
    return pending_.empty() ? model::kForever : pending_.front()->time;
  }
  // Reports the matches whose deadline is the next.
  void pass_deadline(Sequence latest);
  [[nodiscard]] bool has_pending() const { return !pending_.empty(); }
  // Those that no event has ruled out so far.
  Pending pending();

  // Returns how many negated events remain.
  std::size_t sweep(model::Time now);
  void mark(model::LiveTerms& live) const { reporter_.mark(live); }

  // For saving and restoring.
  [[nodiscard]] std::vector<const Node*> remembered() const;
  void resume_waiting(const Ref<Node>& path, const model::Table& solutions, model::Time deadline);
  [[nodiscard]] Suppressor* suppressor() { return reporter_.suppressor(); }

 private:
  void complete_path(Ref<Node> path, const State& state);
  void hold(Ref<Match> match);
  bool survives(Match& match, Sequence seen);
  bool still_stands(Match& match);
  [[nodiscard]] std::optional<model::Time> deadline_of(const Node& path) const;
  void report(Occasion occasion, Sequence latest);

  const patterns::ComplexEvent& event_;
  bool merges_;
  Solver& solver_;
  model::Account& account_;
  Pool<Match>& matches_;
  sparql::Slots variables_;  // none where neither a NOT nor a clause reads any
  std::deque<Negation> negations_;
  std::vector<Negation*> negation_of_;  // by step
  Reporter reporter_;
  bool lists_trails_ = false;
  std::vector<const Node*> trail_;
  std::vector<Ref<Match>> moment_;
  std::vector<Ref<Match>> pending_;  // a heap by deadline
};

}  // namespace semcep::cep
