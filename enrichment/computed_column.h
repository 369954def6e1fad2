#pragma once

#include <optional>
#include <vector>

#include "enrichment/moving_aggregate.h"
#include "model/batch.h"
#include "sparql/analysis.h"
#include "sparql/compiled_expression.h"

namespace semcep::enrichment {

// Fills one computed attribute. A value that cannot be had in the declared type leaves it unbound.
class ComputedColumn {
 public:
  ComputedColumn(const patterns::ComputedAttribute& computed, const model::Schema& schema,
                 model::TermTable& terms);

  void fill(model::EventBatch& batch);
  // Null if it has no state.
  [[nodiscard]] MovingAggregate* moving() { return moving_ ? &*moving_ : nullptr; }
  // Also forgets what it has only remembered for speed.
  void mark(model::LiveTerms& live);

 private:
  model::Value evaluate(const model::EventBatch& batch, std::size_t row);
  model::Value recall(const model::EventBatch& batch, std::size_t row);

  const patterns::ComputedAttribute& computed_;
  sparql::CompiledExpression code_;
  sparql::Slots inputs_;
  model::Kind kind_;
  sparql::CompiledExpression conversion_;
  std::optional<MovingAggregate> moving_;
  std::vector<model::Value> by_input_;  // by the id of its one input, as making an IRI from a symbol is slow
  std::vector<model::Value> row_;
  std::vector<model::Value> key_;
};

}  // namespace semcep::enrichment
