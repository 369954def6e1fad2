#pragma once

#include <optional>

#include "enrichment/selection.h"
#include "sparql/analysis.h"
#include "sparql/compiled_expression.h"

namespace semcep::enrichment {

// `attribute < constant` and the like, which most filters are.
struct ColumnComparison {
  std::size_t column = 0;
  sparql::Function function{};
  model::Value constant;
};
std::optional<ColumnComparison> as_column_comparison(const sparql::Expression& filter);

// A filter on the attributes of one event, applied to a batch at a time.
class ColumnFilter {
 public:
  ColumnFilter(const sparql::Expression& filter, model::TermTable& terms);

  // Keeps the events that pass.
  void apply(Columns columns, Selection& selection);
  bool holds(Columns columns, std::uint32_t row);

 private:
  template <typename Compare>
  void apply_comparison(Columns columns, Selection& selection, Compare compare);

  sparql::CompiledExpression code_;
  sparql::Slots slots_;
  std::optional<ColumnComparison> comparison_;
  std::vector<model::Value> row_;
};

}  // namespace semcep::enrichment
