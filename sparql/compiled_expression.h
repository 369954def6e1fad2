#pragma once

#include <memory>
#include <span>

#include "model/term_table.h"
#include "sparql/algebra.h"

namespace semcep::sparql {

// An expression as flat code over the slots of a row, with constants folded and regular expressions
// compiled. It has no EXISTS, aggregate or PREV: callers put those in slots first.
// Numbers, times and comparisons of terms allocate nothing. Use one object on one thread at a time.
class CompiledExpression {
 public:
  CompiledExpression(const Expression& expression, model::TermTable& terms);
  CompiledExpression(CompiledExpression&& other) noexcept;
  CompiledExpression& operator=(CompiledExpression&& other) noexcept;
  ~CompiledExpression();

  // Unbound on an error.
  [[nodiscard]] model::Value evaluate(std::span<const model::Value> row) const;
  // As a FILTER reads it.
  [[nodiscard]] bool holds(std::span<const model::Value> row) const;

  // Its constants, for one that was compiled after TermTable::pin_all and outlives a `reclaim`.
  void mark(model::LiveTerms& live) const;

 private:
  struct Code;
  std::unique_ptr<Code> code_;
};

// Why RE2 refuses this pattern with these SPARQL flags; empty if it takes it.
std::string regex_problem(std::string_view pattern, std::string_view flags);

}  // namespace semcep::sparql
