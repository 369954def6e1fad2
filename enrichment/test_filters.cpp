#include "enrichment/test_filters.h"

#include <algorithm>

namespace semcep::enrichment {

TestFilters::TestFilters(const planner::Test& test, model::TermTable& terms) {
  for (const sparql::Expression& filter : test.column_filters) column_filters_.emplace_back(filter, terms);
  for (const sparql::Expression& filter : test.solution_filters) {
    solution_filters_.emplace_back(filter, terms);
    read_ = sparql::united(read_, sparql::mentioned(filter));
  }
  if (!read_.empty()) row_.resize(read_.back() + 1);
}

bool TestFilters::passes_column_filters(Columns columns, std::uint32_t row) {
  return std::ranges::all_of(column_filters_,
                             [&](ColumnFilter& filter) { return filter.holds(columns, row); });
}

void TestFilters::filter_by_columns(Columns columns, Selection& selection) {
  for (ColumnFilter& filter : column_filters_) filter.apply(columns, selection);
}

void TestFilters::filter_by_solutions(Columns columns, Selection& selection) {
  if (solution_filters_.empty()) return;
  std::erase_if(selection, [&](const Selected& selected) {
    const model::Table& solutions = **selected.solutions;
    for (std::size_t solution = 0; solution < solutions.size(); ++solution) {
      for (const sparql::Slot slot : read_) {
        row_[slot] =
            slot < columns.size() ? columns[slot][selected.row] : solutions[solution][slot - columns.size()];
      }
      if (std::ranges::all_of(solution_filters_, [&](const auto& filter) { return filter.holds(row_); }))
        return false;
    }
    return true;
  });
}

}  // namespace semcep::enrichment
