#include <catch2/catch.hpp>

#include "tests/connectors/reading.h"

namespace semcep::tests {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using enum model::AttributeType;

TEST_CASE("JSON comes as lines, as an array or indented") {
  const std::string first =
      R"({"time":1,"symbol":"a\"}\u00fc","price":"44.00","volume":2e3,"x":{"time":[{}]}})";
  const std::string second =
      R"({ " Volume" : null , "TIME" : "1970-01-01T00:00:02Z" , "symbol" : 7 , "price" : NaN })";
  const std::string text =
      GENERATE_COPY(first + "\n\n" + second, "\xEF\xBB\xBF" + first + "\r\n\r\n" + second + "\r\n",
                    "[" + first + ",\n\n" + second + "]", "{\n" + first.substr(1) + "\n" + second + "\n");
  CAPTURE(text);
  for (const std::size_t chunk_size : {1, 65536}) {
    CHECK(read_file(text, ticks(), {.chunk_size = chunk_size}) ==
          Outcome{.events = {"1970-01-01T00:00:01Z|a\"}ü|44|2000", "1970-01-01T00:00:02Z|7|~|~"},
                  .lines = {1, 3},
                  .clock = 2 * model::kSecond});
  }
  CHECK(read_file("[ ]") == Outcome{});
}

TEST_CASE("comments and the fence of a code block are passed over") {
  const std::string text = GENERATE("```json\n{\"time\":1}\n// {\"time\":2}\n{\"time\":3}\n```\n",
                                    "// [ticks]\n[{\"time\":1},\n  // {\"time\":2},\n{\"time\":3}]\n# end");
  for (const std::size_t chunk_size : {1, 65536}) {
    const Outcome outcome = read_file(text, schema_of({{"time", kTimestamp}}), {.chunk_size = chunk_size});
    CHECK(outcome.error.empty());
    CHECK(outcome.lines == std::vector<std::uint64_t>{2, 4});
  }
}

TEST_CASE("FROM reaches into objects where no key is spelled so") {
  const auto schema = schema_of({{"bid", kDecimal, {{"quote.bid"}}},
                                 {"ask", kDecimal, {{"Quote.best.ask"}}},
                                 {"t", kString},
                                 {"T", kString}});
  CHECK(read_file(R"({"quote":{"bid":0.123456789012345678,"best":{"ask":2}},"T":"upper","t":""}
{"quote.bid":3,"quote":{"bid":4,"best.ask":5},"t":")"
                  "\xE9\"}\n"
                  R"({"quote":6,"t":true})",
                  schema)
            .events == Lines{"0.123456789012345678|2.0||upper", "3.0|5.0|é|é", "~|~|true|true"});
}

TEST_CASE("a broken line harms no other") {
  const std::string line =
      GENERATE(R"({"time":2,"price":1)", R"({"time":2}{"time":2})", R"({"time":2} x)", R"({"time":2,})",
               R"({"time":2 "price":1})", R"({"time":2,"symbol":"A})", R"({"time":2,"symbol":tru})", "[2]",
               "{}", R"({"time":2,"price":{"a":1}})", R"({"time":2,"price":1.2.3})", R"({"price":1})",
               R"({"time":2,"x":{"a":1})", R"({"time":2,"symbol":"\x"})", R"({"@time":"soon"})", "text");
  CAPTURE(line);
  const Outcome outcome =
      read_file("{\"time\":1}\n" + line + "\n{\"time\":3}\n", ticks(), {.skip_rejects = true});
  CHECK(outcome.lines == std::vector<std::uint64_t>{1, 3});
  CHECK(outcome.records == Lines{line});
}

TEST_CASE("an array that is cut short is an error") {
  CHECK_THAT(read_file(R"([{"time":1},)").error, Contains("never closed"));
  CHECK_THAT(read_file("[{\"time\":1},\n{\"ti").error, StartsWith("ticks.csv:2: malformed JSON"));
  CHECK_THAT(read_file("[[1,2]]").error, Contains("not a JSON object"));
}

TEST_CASE("keys that the stream does not find are reported") {
  const Outcome outcome =
      read_file("{\"type\":\"subscribed\"}\n{\"time\":1,\"symbol\":\"A\",\"prize\":1,\"volume\":1}\n");
  CHECK(outcome.events.size() == 1);
  CHECK_THAT(outcome.notes, Contains("ticks.csv:1: note: passed over 1 record") &&
                                Contains("no record has a value for 'price'"));
  CHECK_THAT(read_file(R"({"data":[{"time":1}]})").error, Contains("no record has any of the stream's keys"));
}

TEST_CASE("heartbeats move the clock") {
  const std::string text =
      "{\"time\":1}\n{\"@time\":\"1970-01-01T00:00:09Z\"}\n{\"time\":5}\n{\"@time\":2}\n";
  const Outcome replayed = read_file(text);
  CHECK(replayed.events.size() == 2);
  CHECK(replayed.clock == 9 * model::kSecond);
  const Outcome piped = read_pipe(text, ticks(), {.skip_rejects = true});
  CHECK(piped.lines == std::vector<std::uint64_t>{1});
  CHECK(piped.clock == 9 * model::kSecond);
  CHECK_THAT(piped.notes, Contains("--max-delay 4s"));
  CHECK(read_pipe(text, ticks(), {.max_delay = 4 * model::kSecond}).lines ==
        std::vector<std::uint64_t>{1, 3});
  CHECK(read_file(text + "{\"time\":3}\n").clock == 9 * model::kSecond);
}

}  // namespace
}  // namespace semcep::tests
