// The operators that look at one row at a time.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "reasoning/dataflow/delta.h"
#include "sparql/compiled_expression.h"

namespace semcep::reasoning {

// A column of a row, or a constant.
struct Cell {
  static constexpr std::size_t kConstant = ~std::size_t{0};
  std::size_t column = kConstant;
  model::Value constant;

  [[nodiscard]] model::Value in(const model::Value* row) const {
    return column == kConstant ? constant : row[column];
  }
  friend bool operator==(const Cell&, const Cell&) = default;
};

// A row to make of each one that passes its tests.
struct Rewriting {
  std::vector<Cell> output;
  std::vector<std::pair<Cell, Cell>> same;
  std::vector<std::size_t> bound;
};

// The one row without columns.
std::unique_ptr<Operator> make_unit(model::Account& account);
// One row, with the time of the evaluation.
std::unique_ptr<Operator> make_clock(model::Account& account);

std::unique_ptr<Operator> make_rewrite(const Delta& input, std::size_t width, std::vector<Rewriting> ways,
                                       model::Account& account);
std::unique_ptr<Operator> make_filter(const Delta& input, sparql::CompiledExpression condition,
                                      model::Account& account);
// Both add a column. A row must get the same value each time.
std::unique_ptr<Operator> make_extend(const Delta& input, sparql::CompiledExpression expression,
                                      model::Account& account);
std::unique_ptr<Operator> make_extend(const Delta& input,
                                      std::function<model::Value(const model::Value*)> compute,
                                      model::Account& account);
// The inputs have one width.
std::unique_ptr<Operator> make_union(const Delta& left, const Delta& right, model::Account& account);
std::unique_ptr<Operator> make_distinct(const Delta& input, model::Account& account);

}  // namespace semcep::reasoning
