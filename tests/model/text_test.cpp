#include "model/text.h"

#include <catch2/catch.hpp>

#include "model/diagnostic.h"
#include "model/time.h"

using namespace semcep::model;

TEST_CASE("times are written in UTC without trailing zeros") {
  CHECK(format_time(*parse_date_time("2014-05-27T11:30:12.250+02:00")) == "2014-05-27T09:30:12.25Z");
  CHECK(format_time(-1) == "1969-12-31T23:59:59.999999999Z");
  CHECK_FALSE(parse_date_time("2014-02-30T00:00:00Z"));
  CHECK_FALSE(parse_date_time("2400-01-01T00:00:00Z"));
}

TEST_CASE("durations are read in every spelling") {
  CHECK(parse_duration("2 Minutes") == 2 * kMinute);
  CHECK(parse_duration("1.5h") == 90 * kMinute);
  CHECK(parse_duration("P1DT0.5S") == kDay + 500 * kMillisecond);
  CHECK_FALSE(parse_duration("5"));
  CHECK_FALSE(parse_duration("PT"));
  CHECK_FALSE(parse_duration("999999999d"));
  CHECK(format_duration(90 * kSecond) == "90s");
  CHECK(format_iso_duration(-kDay - 1500 * kMillisecond) == "-P1DT1.5S");
}

TEST_CASE("a misspelt name finds its neighbour") {
  const std::vector<std::string> names{"price", "volume"};
  CHECK(closest_name("volme", names) == "volume");
  CHECK(closest_name("PRCIE", names) == "price");
  CHECK_FALSE(closest_name("symbol", names));
}

TEST_CASE("a diagnostic shows its line with carets under the span") {
  SourceFiles files;
  files.add("a.cep", "first\r\né wrong\x1b\r\n");
  CHECK(files.render({.span = {0, 10, 15}, .message = "no", .hint = "yes"}) ==
        "a.cep:2:3: error: no\n"
        "  2 | é wrong\\x1b\n"
        "    |   ^^^^^\n"
        "hint: yes\n");
}
