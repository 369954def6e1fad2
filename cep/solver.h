// Runs keep only the variables that later steps read. This finds all solutions of a path anew, from the
// solutions of its nodes.
#pragma once

#include <optional>
#include <vector>

#include "cep/machine.h"

namespace semcep::cep {

class Solver {
 public:
  Solver(const Machine& machine, Scope& scope);

  // The outputs of all positive steps.
  [[nodiscard]] const sparql::Slots& columns() const { return columns_; }

  // Under the filters that apply in `state`; without one, under all, as for a finished match.
  // Variables that are fresh in each repetition are left unbound.
  void solve(const Node& path, std::optional<std::size_t> state, model::Table& solutions);

  // Binds the fresh variables that are reported: each solution becomes one for each repetition.
  void add_repetitions(const Node& path, model::Table& solutions);

 private:
  void join_blocks(model::Table& solutions);
  void choose_filters(std::optional<std::size_t> state);
  void keep_witnessed(const Node& path, model::Table& solutions);

  const Machine& machine_;
  Scope& scope_;
  sparql::Slots columns_;
  std::vector<std::size_t> fresh_columns_;
  std::vector<std::size_t> reported_repetitions_;  // the steps
  std::vector<Join> joins_;                        // by step
  Join filter_alone_;
  bool needs_witnesses_;

  std::vector<const Node*> nodes_;
  std::vector<std::vector<const Formula*>> filters_;  // by step
  model::Table joined_;
};

}  // namespace semcep::cep
