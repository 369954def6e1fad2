#pragma once

#include "enrichment/column_filter.h"
#include "planner/demand.h"

namespace semcep::enrichment {

// The filters of a planner::Test, compiled.
class TestFilters {
 public:
  TestFilters(const planner::Test& test, model::TermTable& terms);

  bool passes_column_filters(Columns columns, std::uint32_t row);
  // Each keeps the events that pass.
  void filter_by_columns(Columns columns, Selection& selection);
  void filter_by_solutions(Columns columns, Selection& selection);

 private:
  std::vector<ColumnFilter> column_filters_;
  std::vector<sparql::CompiledExpression> solution_filters_;
  sparql::Slots read_;  // by the solution filters
  std::vector<model::Value> row_;
};

}  // namespace semcep::enrichment
