// Turns a finished match into rows: HAVING, SELECT and FOR EACH, and the keys of SUPPRESS.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cep/scope.h"

namespace semcep::cep {

class Columns {
 public:
  // `variables` are the columns of the matches' solutions.
  Columns(const patterns::ComplexEvent& event, Scope& scope, sparql::Slots variables);

  bool passes_having(const Match& match);

  // Returns the number of the match's rows, in the order of their FOR EACH values.
  std::size_t split_into_rows(const Match& match);
  // These are about one row of the match last split. The result is valid until the next call of either.
  std::span<const model::Value> cells(std::size_t row);
  std::span<const model::Value> suppression_key(std::size_t row);

  // If so, a match of single events has one row, which its trail gives.
  [[nodiscard]] bool read_only_attributes() const;
  std::span<const model::Value> cells(Trail trail);

 private:
  using Solutions = std::span<const std::size_t>;  // rows of the match's table

  [[nodiscard]] model::Value value_of(std::size_t solution, sparql::Slot variable) const;
  [[nodiscard]] Solutions solutions_of(std::size_t row) const;
  void begin(const Match& match);
  const std::vector<model::Value>& distinct_values(sparql::Slot variable, Solutions solutions);
  void load_summaries(Solutions solutions);
  model::Value evaluate(const Formula& formula, std::size_t solution);
  void compute_cells();  // from `by_step_`
  void append_objects(const patterns::Column& column, const auto& nodes_of_step);

  const patterns::ComplexEvent& event_;
  Scope& scope_;
  sparql::Slots variables_;
  References summaries_;  // NOW(), and MIN, MAX and COUNT of a variable
  std::optional<Formula> having_;
  std::vector<Formula> formulas_;  // by column
  std::vector<Formula> suppress_by_;
  std::vector<PlainReference> copied_;  // by column, if each is no more than an attribute
  std::vector<model::Value> copies_;

  const Match* match_ = nullptr;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> row_starts_;  // in `order_`, with its size as the last
  std::vector<model::Value> cells_;
  std::vector<model::Value> values_;
  std::vector<const Node*> nodes_;
  std::vector<const Node*> by_step_;
};

}  // namespace semcep::cep
