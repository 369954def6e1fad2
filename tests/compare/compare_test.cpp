#include <algorithm>
#include <numeric>
#include <random>

#include <catch2/catch.hpp>

#include "engine/compare/comparison.h"
#include "model/diagnostic.h"
#include "tests/support/files.h"

namespace semcep::engine::compare {
namespace {

using Catch::Contains;

TEST_CASE("latencies agree with a sorted list") {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    Latencies latencies;
    std::vector<double> all;
    for (int added = 0; added <= 3 * round; ++added) {
      const double seconds = std::exp(std::uniform_real_distribution(-3.0, -2.0)(random));
      const std::size_t times = added == 0 ? 1 : random() % 5;
      latencies.add(seconds, times);
      all.insert(all.end(), times, seconds);
    }
    std::ranges::sort(all);
    const double exact = all[(all.size() * 99 + 99) / 100 - 1];
    CHECK(latencies.percentile(99) >= exact);
    CHECK(latencies.percentile(99) <= exact * 1.01);
    CHECK(latencies.mean() == Approx(std::reduce(all.begin(), all.end()) / static_cast<double>(all.size())));
  }
}

TEST_CASE("different matches fail the comparison at the first difference") {
  const tests::ScratchFolder folder;
  const auto compare_with = [&](const std::string& for_single, const std::string& for_auto) {
    CompareOptions options{.plans = {"single", "auto"}};
    options.run.program = folder.write("p.cep", R"(
        STREAM s (time TIMESTAMP, name STRING)
        EVENT E { MATCH s { ?x <urn:name> s.name } SELECT s.name AS name })");
    options.run.inputs = {folder.write("s.csv", "time,name\n2024-01-01,a\n2024-01-02,b\n2024-01-03,c\n")};
    options.run.knowledge = {folder.path("kb.ttl")};
    options.on_trial = [&](const std::string& plan) {
      folder.write("kb.ttl", "<urn:x> <urn:name> " + (plan == "single" ? for_single : for_auto) + " .");
    };
    return compare_plans(options);
  };
  CHECK(compare_with("'a', 'b'", "'b', 'a'").whole.plans.back().matches == 2);
  CHECK_THROWS_AS(compare_with("'a'", "'b'"), model::DataError);
  CHECK_THROWS_WITH(compare_with("'a', 'b'", "'a', 'c'"),
                    Contains("first at match 2") && Contains("\"b\"}\n  auto: {") && Contains("\"c\"}"));
  CHECK_THROWS_WITH(compare_with("'a', 'b'", "'a'"), Contains("auto: no more matches"));
  CHECK_THROWS_WITH(compare_with("'a'", "'a', 'b'"), Contains("single: no more matches"));
}

}  // namespace
}  // namespace semcep::engine::compare
