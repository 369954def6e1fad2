// A path's solutions leave out which row of its block each repetition took. Where a SAME variable may be
// unbound, agreeing with a solution does not make a row a part of it: the row must bind no more than the
// solution, and the rows of all nodes together no less. This finds the rows that are, and is needed for such
// patterns alone.
#pragma once

#include <vector>

#include "cep/machine.h"

namespace semcep::cep {

class Witnesses {
 public:
  static bool are_needed(const patterns::Conditions& conditions);

  // `solution` has the `columns`; `filters` are by step.
  Witnesses(const patterns::Conditions& conditions, Scope& scope, const sparql::Slots& columns,
            std::span<const model::Value> solution, const Node& path,
            const std::vector<std::vector<const Formula*>>& filters);

  [[nodiscard]] bool exist() const { return can_complete({}, nodes_.size()); }
  // Appends the solution once for each row of a repetition of `step` that is a part of it, with its fresh
  // variables.
  void append_repetitions(std::size_t step, model::Table& out) const;

 private:
  struct Candidate {
    std::span<const model::Value> row;
    sparql::Slots binds;
  };

  [[nodiscard]] std::size_t column_of(sparql::Slot slot) const;
  [[nodiscard]] std::vector<Candidate> candidates_of(const Node& node, Scope& scope, Filters filters) const;
  // Whether a row of each node but one can add to `bound` all that the solution binds.
  [[nodiscard]] bool can_complete(const sparql::Slots& bound, std::size_t left_out) const;

  const patterns::Conditions& conditions_;
  const sparql::Slots& columns_;
  std::span<const model::Value> solution_;
  sparql::Slots wanted_;
  std::vector<const Node*> nodes_;
  std::vector<std::vector<Candidate>> candidates_;
};

}  // namespace semcep::cep
