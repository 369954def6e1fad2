#include <cmath>
#include <map>
#include <random>

#include <boost/multiprecision/cpp_int.hpp>
#include <catch2/catch.hpp>

#include "model/vocabulary.h"
#include "reasoning/dataflow/exact_sum.h"
#include "reasoning/row_map.h"

namespace semcep::reasoning {
namespace {

using model::Value;

TEST_CASE("a bag counts as a map does") {
  std::mt19937_64 random(1);
  Bag bag(1);
  std::map<std::int64_t, std::int64_t> twin;
  for (int turn = 0; turn < 50'000; ++turn) {
    const auto key = static_cast<std::int64_t>(random() % (turn < 25'000 ? 3000 : 40));
    const Value row = Value::integer(key);
    const bool is_there = twin.contains(key);
    const std::int64_t weight = is_there && random() % 3 > 0 ? -twin[key] : 2;
    twin[key] += weight;
    if (twin[key] == 0) twin.erase(key);
    if (bag.change(&row, weight) != int{twin.contains(key)} - int{is_there}) FAIL("at turn " << turn);
  }
  REQUIRE(bag.size() == twin.size());
  for (const RowId id : bag.ids()) CHECK(bag.at(id) == twin.at(bag[id]->as_integer()));
}

TEST_CASE("a sum of doubles is the nearest to the true one, whatever has come and gone") {
  using Big = boost::multiprecision::cpp_int;
  constexpr int kPlaces = 200;
  const auto exactly = [](double number) { return Big(std::ldexp(number, kPlaces)); };
  std::mt19937_64 random(2);
  RealSum sum;
  Big truth;
  std::vector<std::pair<double, std::int64_t>> terms;
  for (int turn = 0; turn < 3000; ++turn) {
    if (terms.size() < random() % 12) {
      const double digits =
          static_cast<double>(random() >> (random() % 2 == 0 ? 11 : 62)) * (random() % 2 == 0 ? 1 : -1);
      terms.emplace_back(std::ldexp(digits, static_cast<int>(random() % 160) - 110),
                         random() % 4 > 0 ? 1 : random() >> 20);
      sum.add(terms.back().first, terms.back().second);
      truth += exactly(terms.back().first) * terms.back().second;
    } else if (!terms.empty()) {
      std::swap(terms.back(), terms[random() % terms.size()]);
      sum.add(terms.back().first, -terms.back().second);
      truth -= exactly(terms.back().first) * terms.back().second;
      terms.pop_back();
    }
    const double result = sum.rounded();
    const Big error = abs(exactly(result) - truth);
    for (const double neighbour : {std::nextafter(result, -INFINITY), std::nextafter(result, INFINITY)})
      if (error > abs(exactly(neighbour) - truth)) FAIL("at turn " << turn);
  }
  for (const auto& [number, count] : terms) sum.add(number, -count);
  CHECK(sum.rounded() == 0);
}

TEST_CASE("a sum recovers from what is too large, or no number") {
  model::TermTable terms;
  ExactSum sum;
  sum.add(Value::integer(3), 1, terms);
  const auto with = [&](Value value, std::int64_t count) {
    sum.add(value, count, terms);
    const Value result = sum.sum(terms);
    sum.add(value, -count, terms);
    CHECK(sum.sum(terms) == Value::integer(3));
    return result.is_bound() ? terms.to_ntriples(result) : "error";
  };
  const auto typed = [&](std::string_view text, std::string_view datatype) {
    return terms.to_ntriples(terms.literal(text, datatype));
  };
  CHECK(with(Value::real(1.5e308), 2) == typed("INF", model::xsd::kDouble));
  CHECK(with(Value::real(-INFINITY), 1) == typed("-INF", model::xsd::kDouble));
  CHECK(with(Value::real(NAN), 1) == typed("NaN", model::xsd::kDouble));
  CHECK(with(Value::integer(INT64_MAX), 2) == typed("18446744073709551617", model::xsd::kInteger));
  CHECK(with(terms.literal("100000000000000000000", model::xsd::kInteger), 3) ==
        typed("300000000000000000003", model::xsd::kInteger));
  CHECK(with(Value::decimal({-7, 1}), 5) == typed("-0.5", model::xsd::kDecimal));
  CHECK(with(terms.literal("0.5", model::xsd::kFloat), 1) == typed("3.5", model::xsd::kFloat));
  CHECK(with(terms.string("3"), 1) == "error");
  CHECK(with(Value::duration(5), 1) == "error");
  CHECK(with({}, 1) == "error");
}

}  // namespace
}  // namespace semcep::reasoning
