// The fast parts of enrichment against their obvious twins.
#include <algorithm>
#include <map>
#include <random>

#include <catch2/catch.hpp>

#include "enrichment/column_filter.h"
#include "enrichment/key_cache.h"
#include "enrichment/moving_aggregate.h"
#include "sparql/accumulator.h"
#include "tests/enrichment/awkward_values.h"

namespace semcep::enrichment {
namespace {

using model::Value;
using sparql::Aggregate;
using sparql::Function;

TEST_CASE("a column filter keeps the rows for which its comparison holds") {
  model::TermTable terms;
  const std::vector<Value> column = awkward_values(terms);
  const std::array<std::span<const Value>, 1> columns{column};
  const Function function = GENERATE(Function::kEqual, Function::kNotEqual, Function::kLess,
                                     Function::kLessOrEqual, Function::kGreater, Function::kGreaterOrEqual);
  for (const Value constant : std::span(column).subspan(1)) {
    const auto comparison =
        sparql::make_call(function, {sparql::make_variable(0), sparql::make_constant(constant)});
    Selection selection;
    for (std::uint32_t row = 0; row < column.size(); ++row) selection.push_back({row});
    ColumnFilter(comparison, terms).apply(columns, selection);

    const sparql::CompiledExpression plain(comparison, terms);
    for (std::uint32_t row = 0; row < column.size(); ++row) {
      INFO("row " << row << " against " << terms.to_ntriples(constant));
      CHECK((std::ranges::count(selection, row, &Selected::row) == 1) == plain.holds({&column[row], 1}));
    }
  }
}

TEST_CASE("a moving aggregate equals the aggregate of its window") {
  struct Seen {
    model::Time time;
    Value value;
  };
  model::TermTable terms;
  const patterns::ComputedAttribute::Moving moving{
      GENERATE(Aggregate::kCount, Aggregate::kSum, Aggregate::kAvg, Aggregate::kMin, Aggregate::kMax,
               Aggregate::kFirst, Aggregate::kLast),
      40,
      {0}};
  MovingAggregate aggregate(moving, terms);
  std::map<std::int64_t, std::vector<Seen>> seen;
  std::mt19937 random(1);
  model::Time time = 0;
  for (int event = 0; event < 6000; ++event) {
    time += random() % 3;
    // Half of the keys never return, so that their windows are swept.
    const Value key = Value::integer(random() % 2 == 0 ? random() % 3 : 10 + event);
    const Value value = random() % 8 == 0 ? Value() : Value::integer(random() % 100);
    if (value.is_bound()) seen[key.as_integer()].push_back({time, value});

    sparql::Accumulator plain(moving.aggregate, terms);
    std::erase_if(seen[key.as_integer()], [&](const Seen& old) { return old.time < time - moving.window; });
    for (const Seen& each : seen[key.as_integer()]) plain.add(each.value);
    const bool has_result = !seen[key.as_integer()].empty() || moving.aggregate == Aggregate::kCount;
    REQUIRE(aggregate.add(time, {&key, 1}, value) == (has_result ? plain.result() : Value()));
  }
}

TEST_CASE("a key cache keeps through an eviction exactly the keys that were found") {
  model::TermTable terms;
  const std::size_t width = GENERATE(1, 2);
  const auto key_of = [&](std::uint32_t number) {
    std::vector<Value> key(width, Value::boolean(true));
    key.front() = number % 2 == 0 ? terms.string(std::to_string(number)) : Value::integer(number);
    return key;
  };
  KeyCache cache(width);
  for (std::uint32_t number = 0; number < 300; ++number)
    cache.add(key_of(number), number % 5 == 0 ? Verdict() : Verdict{{number}});
  for (std::uint32_t number = 0; number < 300; number += 3) REQUIRE(cache.find(key_of(number)) != nullptr);

  const std::size_t before = cache.memory();
  cache.evict();
  CHECK(cache.memory() == before / 3);
  for (std::uint32_t number = 0; number < 300; ++number) {
    const Verdict* verdict = cache.find(key_of(number));
    REQUIRE((verdict != nullptr) == (number % 3 == 0));
    if (verdict == nullptr) continue;
    REQUIRE(verdict->size() == (number % 5 == 0 ? 0 : 1));
    if (!verdict->empty()) CHECK(verdict->front().block == number);
  }
}

}  // namespace
}  // namespace semcep::enrichment
