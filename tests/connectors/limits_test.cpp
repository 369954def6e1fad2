// Input at a limit is read, and input just past it is refused.
#include "connectors/limits.h"

#include <catch2/catch.hpp>

#include "tests/connectors/reading.h"

namespace semcep::tests {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using namespace connectors;

const model::Schema kTimes = schema_of({{"time", model::AttributeType::kTimestamp}});

std::string padded(const std::string& before, std::size_t size, const std::string& after = "") {
  return before + std::string(size - before.size() - after.size(), 'x') + after + '\n';
}

TEST_CASE("a record may be 16 MiB long") {
  const auto csv = [](std::size_t size) { return "time,note\n1,\n" + padded("2,", size) + "3,\n"; };
  CHECK(read_file(csv(kLongestRecord), kTimes).events.size() == 3);
  const Outcome refused = read_file(csv(kLongestRecord + 1), kTimes, {.skip_rejects = true});
  CHECK(refused.events.size() == 1);
  CHECK_THAT(refused.error, StartsWith("ticks.csv:3: the record is longer than 16 MiB"));

  const auto json = [](std::size_t size) { return padded(R"({"time":1,"note":")", size, "\"}"); };
  CHECK(read_file(json(kLongestRecord), kTimes).events.size() == 1);
  CHECK_THAT(read_file(json(kLongestRecord + 1), kTimes).error,
             StartsWith("ticks.csv:1: the record is longer"));
  CHECK_THAT(read_file(padded("\ntime,", kLongestRecord + 2), kTimes).error,
             StartsWith("ticks.csv:2: the record is longer"));
}

TEST_CASE("a file may have 100,000 columns") {
  const auto csv = [](std::size_t columns) {
    const std::string rest(columns - 1, ',');
    return "time" + rest + "\n1" + rest + '\n';
  };
  CHECK(read_file(csv(kMostColumns), kTimes).events.size() == 1);
  CHECK_THAT(read_file(csv(kMostColumns + 1), kTimes).error,
             StartsWith("ticks.csv:1: the row has more than 100,000 columns"));
  CHECK_THAT(read_file(std::string(2 * kMostColumns, ',') + "time\n", kTimes).error,
             Contains("more than 100,000 columns"));
}

TEST_CASE("a header may have 1,000 rows above it") {
  std::string titles;
  for (std::size_t row = 0; row < kMostRowsAboveHeader; ++row) titles += "title\n";
  CHECK(read_file(titles + "time\n1\n", kTimes).events.size() == 1);
  CHECK_THAT(read_file(titles + "title\ntime\n1\n", kTimes).error, Contains("1,000 rows above it"));
  const std::string empty_rows(kMostFieldsAboveHeader, '\n');
  CHECK(read_file(empty_rows + "time\n1\n", kTimes).events.size() == 1);
  CHECK_THAT(read_file(empty_rows + "\ntime\n1\n", kTimes).error,
             Contains("within the first 500,000 fields"));
}

TEST_CASE("JSON may be nested 1,000 deep") {
  const auto nested = [](std::size_t depth) {
    return R"({"time":2,"x":)" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + '}';
  };
  const auto [open, between, close] =
      GENERATE(table<std::string, std::string, std::string>({{"", "\n", "\n"}, {"[", ",\n", "]"}}));
  const std::string brackets_in_text = R"({"time":3,"x":")" + std::string(2 * kDeepestJson, '[') + "\"}";
  const Outcome outcome = read_file(
      open + nested(kDeepestJson) + between + nested(kDeepestJson + 1) + between + brackets_in_text + close,
      kTimes, {.skip_rejects = true});
  CHECK(outcome.lines == std::vector<std::uint64_t>{1, 3});
  CHECK(outcome.rejects == Lines{"2: the JSON is nested more than 1,000 deep"});
  CHECK_THAT(read_file(std::string(2 * kDeepestJson, '['), kTimes).error,
             Contains("nested more than 1,000 deep"));
}

}  // namespace
}  // namespace semcep::tests
