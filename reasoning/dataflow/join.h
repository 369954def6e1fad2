#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "reasoning/dataflow/delta.h"
#include "sparql/compiled_expression.h"

namespace semcep::reasoning {

// Both sides are kept under a hash of their keys, so a row meets only those that may fit it.
struct JoinSpec {
  enum class Kind : std::uint8_t {
    kInner,
    kOptional,
    kFlag,  // each left row once, and in one more column whether some right row fits it
  };
  struct Pair {
    std::size_t left = 0;
    std::size_t right = 0;
  };

  Kind kind = Kind::kInner;
  std::vector<Pair> keys;      // always bound, and the same term
  std::vector<Pair> equal;     // by value; these only narrow, and a condition has to decide
  std::vector<Pair> loose;     // the same term where both are bound
  bool needs_overlap = false;  // as in MINUS, some pair must be bound on both sides
  // These read the left row and the right side by side. A loose left cell that is unbound has the right's
  // value.
  std::optional<sparql::CompiledExpression> condition;
  std::vector<std::size_t> output;
};

std::unique_ptr<Operator> make_join(const Delta& left, const Delta& right, JoinSpec spec,
                                    const model::TermTable& terms, model::Account& account);

}  // namespace semcep::reasoning
