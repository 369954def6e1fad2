// The index against trying every test on every event.
#include "enrichment/test_index.h"

#include <numeric>
#include <random>

#include <catch2/catch.hpp>

#include "enrichment/test_filters.h"
#include "tests/enrichment/awkward_values.h"

namespace semcep::enrichment {
namespace {

using model::Value;
using sparql::Expression;
using sparql::Function;

constexpr std::size_t kColumns = 3;

Expression random_filter(std::mt19937& random, const std::vector<Value>& values) {
  const auto constant = [&] { return sparql::make_constant(values[1 + random() % (values.size() - 1)]); };
  const Expression column = sparql::make_variable(random() % kColumns);
  constexpr std::array kFunctions{Function::kEqual,   Function::kEqual,          Function::kNotEqual,
                                  Function::kLess,    Function::kLessOrEqual,    Function::kIn,
                                  Function::kGreater, Function::kGreaterOrEqual, Function::kIn};
  const Function function = kFunctions[random() % kFunctions.size()];
  if (function == Function::kIn) return sparql::make_call(function, {column, constant(), constant()});
  return random() % 2 == 0 ? sparql::make_call(function, {column, constant()})
                           : sparql::make_call(function, {constant(), column});
}

std::vector<std::uint32_t> rows_of(const Selection& selection) {
  std::vector<std::uint32_t> rows;
  for (const Selected& selected : selection) rows.push_back(selected.row);
  return rows;
}

TEST_CASE("the index of tests loses no event that passes, and spares many that do not") {
  model::TermTable terms;
  const std::vector<Value> values = awkward_values(terms);
  std::mt19937 random(5);
  std::array<std::vector<Value>, kColumns> cells;
  Selection events;
  for (std::uint32_t row = 0; row < 200; ++row) {
    events.push_back({row});
    for (std::vector<Value>& column : cells) column.push_back(values[random() % values.size()]);
  }
  const std::vector<std::span<const Value>> columns(cells.begin(), cells.end());

  std::size_t spared = 0;
  std::size_t gated = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<planner::Test> tests(1 + random() % (round % 4 == 0 ? 40 : 3));
    for (planner::Test& test : tests) {
      for (std::size_t left = random() % 3; left > 0; --left)
        test.column_filters.push_back(random_filter(random, values));
    }
    std::vector<std::size_t> members(tests.size());
    std::iota(members.begin(), members.end(), 0);
    std::vector<Selection> selections(tests.size());
    TestIndex index(tests, members);
    Selection admitted = events;
    gated +=
        std::erase_if(admitted, [&](Selected event) { return !index.gate().admits(columns, event.row); });
    index.distribute(columns, admitted, selections);

    for (std::size_t test = 0; test < tests.size(); ++test) {
      TestFilters filters(tests[test], terms);
      Selection expected = events;
      std::erase_if(expected,
                    [&](Selected event) { return !filters.passes_column_filters(columns, event.row); });
      spared += events.size() - selections[test].size();
      filters.filter_by_columns(columns, selections[test]);
      CAPTURE(round, test);
      REQUIRE(rows_of(selections[test]) == rows_of(expected));
    }
  }
  CHECK(spared > 10'000);
  CHECK(gated > 100);
}

}  // namespace
}  // namespace semcep::enrichment
