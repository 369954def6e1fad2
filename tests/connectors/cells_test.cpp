#include <random>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "model/lexical.h"
#include "tests/connectors/reading.h"

namespace semcep::tests {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using enum model::AttributeType;

// The values of a column with these cells, joined with spaces, and then the error.
std::string column(model::Attribute attribute, const Lines& cells, char separator = '\t') {
  std::string text = fmt::format("t{}x\n", separator);
  for (const std::string& cell : cells) text += fmt::format("0{}{}\n", separator, cell);
  attribute.name = "x";
  const model::Schema schema = schema_of({{"t", kTimestamp}, attribute});
  Outcome outcome = read_file(text, schema);
  if (outcome.error.empty()) CHECK(read_file(text, schema, {.chunk_size = 1}) == outcome);
  for (std::string& event : outcome.events) event.erase(0, event.find('|') + 1);
  if (!outcome.error.empty()) outcome.events.push_back(outcome.error);
  return fmt::format("{}", fmt::join(outcome.events, " "));
}

std::string times(const Lines& cells, const std::string& format = "", const std::string& zone = "") {
  return column({.type = kTimestamp, .format = format, .zone = zone}, cells);
}

TEST_CASE("numbers are read as people write them") {
  CHECK(column({.type = kDouble}, {"1.5", "-2", "+3", ".5", "5.", "1e3", "$12.50", "-$4", "$-4", "($7.25)",
                                   "1,234.5", "0.71%", "−1", "-inf"}) ==
        "1.5 -2 3 0.5 5 1000 12.5 -4 -4 -7.25 1234.5 0.71 -1 -INF");
  CHECK(column({.type = kDouble}, {"1.234", "46,5", "1.234,5 €", "1\u00A0234,5", "12,5 \x80", "1,5E+02"}) ==
        "1234 46.5 1234.5 1234.5 12.5 150");
  CHECK(column({.type = kInteger}, {"56770.0", "39.48M", "1.5K", "1,234", "12,34,567", "1'000", "007", "1e3",
                                    "-9223372036854775808"}) ==
        "56770 39480000 1500 1234 1234567 1000 7 1000 -9223372036854775808");
  CHECK(column({.type = kDecimal}, {"0.10", "-12.345", "3", "1.5e-3", "123456789012.345678"}) ==
        "0.1 -12.345 3.0 0.0015 123456789012.345678");
  CHECK(column({.type = kDouble}, {"", "NA", "N/A", "null", "NaN", "#N/A", "-"}) == "~ ~ ~ ~ ~ ~ ~");
  CHECK(column({.type = kDouble}, {".", "#NV", "#N/A N/A", "7.25-", "S$3", "Rs. 1,00,000", "5円"}) ==
        "~ ~ ~ -7.25 3 100000 5");
  CHECK(column({.type = kString}, {"NA", "null", "007"}) == "NA null 007");
}

TEST_CASE("what is no number is refused") {
  const std::string cell = GENERATE("twelve", "1.2.3", "12abc", "1,23,4", "--1", "1 2", "-1-", "0x10", "1e",
                                    "$", "1e999", "5m", "1-2");
  CHECK_THAT(column({.type = kDouble}, {cell}), StartsWith("ticks.csv:2: x: '" + cell + "' is "));
  CHECK_THAT(column({.type = kInteger}, {"2.5"}), Contains("is not a whole number"));
  CHECK_THAT(column({.type = kInteger}, {"9223372036854775808"}), Contains("is too large"));
}

TEST_CASE("the first number that tells settles the decimal mark") {
  CHECK(column({.type = kDouble}, {"1,234", "7", "2,5"}) == "1.234 7 2.5");
  CHECK(column({.type = kDouble}, {"1,234", "7", "2.5"}) == "1234 7 2.5");
  CHECK(column({.type = kDouble}, {"1.234"}) == "1.234");
  CHECK(column({.type = kInteger}, {"1.000"}, ';') == "1000");
  CHECK(column({.type = kInteger}, {"1.000"}, ',') == "1");
  CHECK(column({.type = kDouble, .format = "1.234,5"}, {"1,234", "1.234"}) == "1.234 1234");
  CHECK_THAT(column({.type = kDouble}, {"1,234"}), Contains("'1,234' may have") && Contains("FORMAT"));
  CHECK_THAT(column({.type = kInteger}, {"1.000"}), Contains("'1.000' may have"));
  CHECK_THAT(column({.type = kDouble}, {"2,5", "2.5"}),
             StartsWith("2.5 ticks.csv:3: x: '2.5' does not have the decimal mark"));
}

TEST_CASE("plain numbers agree with the XSD parsers") {
  std::mt19937 random(1);
  const auto digits = [&](std::size_t most) {
    std::string text(1 + random() % most, '0');
    for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
    return text;
  };
  std::string text = "i,d,r\n";
  Lines expected;
  for (int row = 0; row < 5000; ++row) {
    const std::string sign = random() % 4 == 0 ? "-" : "";
    const std::string integer = sign + digits(18);
    const std::string real = sign + digits(9) + (random() % 5 == 0 ? "" : "." + digits(9));
    text += fmt::format("{},{},{}\n", integer, real, real);
    expected.push_back(fmt::format("{}|{}|{}", *model::parse_integer(integer),
                                   canonical_text(model::Value::decimal(*model::parse_decimal(real))),
                                   canonical_text(model::Value::real(*model::parse_double(real)))));
  }
  CHECK(read_file(text, schema_of({{"i", kInteger}, {"d", kDecimal}, {"r", kDouble}})).events == expected);
}

TEST_CASE("times are read as people write them") {
  const std::string cell = GENERATE(
      "2014-05-27T21:30:00Z", "2014-05-27 21:30", "2014-05-27T17:30:00.000-04:00",
      "2014-05-27 23:30:00 +0200", "2014/5/27 21:30:00 UTC", "27.05.2014 21:30", "27/05/2014, 21:30:00",
      "5/27/14 9:30 PM", "5/27/2014 9:30:00\u202Fp.m.", "27-May-14 21:30", "May 27, 2014 5:30 PM EDT",
      "Tue, 27 May 2014 21:30:00 GMT", "Tue May 27 21:30:00 UTC 2014", "20140527 213000", "20140527T213000Z",
      "201405272130", "20140527213000", "20140527-21:30:00.000", "2014.05.27 21:30", "1401226200",
      "1401226200.0", "1401226200000", "1401226200000000", "1401226200000000000");
  CHECK(times({cell, cell}) == "2014-05-27T21:30:00Z 2014-05-27T21:30:00Z");
}

TEST_CASE("a time of day that has lost its zeros is read as those before it") {
  CHECK(times({"20140527 235900", "20140528 100", "20140528 1030", "20140528 93000"}) ==
        "2014-05-27T23:59:00Z 2014-05-28T00:01:00Z 2014-05-28T00:10:30Z 2014-05-28T09:30:00Z");
  CHECK(times({"20140528 100", "20140528 1030"}) == "2014-05-28T01:00:00Z 2014-05-28T10:30:00Z");
  CHECK_THAT(times({"20140528 100", "20140528 93000"}), Contains("lost their leading zeros"));
}

TEST_CASE("times are read as spreadsheets and programs of other countries write them") {
  const std::string cell = GENERATE(
      "27. Okt 2014 21:00", "27-ott-14 21.00.00", "27 octobre 2014 21:00", "27 de outubro de 2014 21:00",
      "27.10.2014 21.00", "27/10/2014 9:00:00 p. m.", "2014年10月27日 21:00", "2014. 10. 27. 21:00",
      "2014년 10월 27일 21:00", "October 27th, 2014 at 9 PM", "27th of October 2014 9pm",
      "27/Oct/2014:22:00:00 +0100", "Mon Oct 27 2014 22:00:00 GMT+0100 (Central European Standard Time)",
      "2014-10-27 22:00:00 +0100 CET", "2014-10-27T22:00:00+01:00[Europe/Paris]", "1.4144436000e9",
      "1,414443600000E+12");
  CHECK(times({cell, cell}) == "2014-10-27T21:00:00Z 2014-10-27T21:00:00Z");
  CHECK(times({"1. MÄRZ 2014", "1 f\xE9vr. 2014", "1 juil. 2014", "1 août 2014"}) ==
        "2014-03-01T00:00:00Z 2014-02-01T00:00:00Z 2014-07-01T00:00:00Z 2014-08-01T00:00:00Z");
}

TEST_CASE("a date that comes again is the same midnight of its zone") {
  CHECK(times({"2014-05-27", "2014-05-27", "", "2014-05-28", "2014-05-27"}, "", "+02:00") ==
        "2014-05-26T22:00:00Z 2014-05-26T22:00:00Z ~ 2014-05-27T22:00:00Z 2014-05-26T22:00:00Z");
}

TEST_CASE("a month stands for its first day") {
  CHECK(times({"May 2014", "2014-06", "Jul-2014"}) ==
        "2014-05-01T00:00:00Z 2014-06-01T00:00:00Z 2014-07-01T00:00:00Z");
}

TEST_CASE("times keep their nanoseconds, and their own offsets") {
  CHECK(times({"1401226200.123456789", "2014-05-27T21:30:00.1234567891Z"}) ==
        "2014-05-27T21:30:00.123456789Z 2014-05-27T21:30:00.123456789Z");
  CHECK(times({"2014-05-27 09:30:01.5+02:00", "2014-05-27 09:30:59+02:00", "2014-05-27 09:30:59+03:00",
               "2014-05-27 09:30:07,25"}) ==
        "2014-05-27T07:30:01.5Z 2014-05-27T07:30:59Z 2014-05-27T06:30:59Z 2014-05-27T09:30:07.25Z");
  CHECK(times({"5/27/2014 12:05 AM", "5/27/2014 12:05 PM"}) == "2014-05-27T00:05:00Z 2014-05-27T12:05:00Z");
}

TEST_CASE("what is no time is refused") {
  const std::string cell = GENERATE(
      "yesterday", "2014-02-30", "2014-05-27T25:00:00", "2014-05-27T09:3", "09:30:00", "1.40118E+12",
      "3000-01-01", "13/13/2014", "2014-05-27 09:30 IST", "2014-05-27 13:00 PM", "14-05-27",
      "99999999999999999999", "1 jui 2014", "2014-05 09:10:00", "2014-05-27 0.25", "2014-05-27 9", "May 201");
  CHECK_THAT(times({cell}), StartsWith("ticks.csv:2: x: '" + cell + "' "));
}

TEST_CASE("the first date that tells settles the order of day and month") {
  CHECK(times({"03/04/2014", "13/04/2014"}) == "2014-04-03T00:00:00Z 2014-04-13T00:00:00Z");
  CHECK(times({"03/04/2014", "03/13/2014"}) == "2014-03-04T00:00:00Z 2014-03-13T00:00:00Z");
  CHECK(times({"04/04/2014", "03.04.2014"}) == "2014-04-04T00:00:00Z 2014-04-03T00:00:00Z");
  CHECK_THAT(times({"03/04/2014", "04/04/2014"}),
             Contains("'03/04/2014' may have the day") && Contains("FORMAT"));
  CHECK_THAT(times({"13/04/2014", "04/13/2014"}),
             Contains("ticks.csv:3: x: '04/13/2014' does not have day and month"));
  CHECK(times({"14430270", "20140527"}) == "1970-06-17T00:24:30Z 1970-08-22T02:35:27Z");
  CHECK_THAT(times({"20140527", "20141327"}), Contains("'20141327' is not a date in digits"));
}

TEST_CASE("FORMAT and ZONE settle what the data cannot") {
  CHECK(times({"03/04/2014", "3/4/2014 09:30"}, "%d/%m/%Y") == "2014-04-03T00:00:00Z 2014-04-03T09:30:00Z");
  CHECK(times({"08-11-2021 09:01:00.250"}, "%d-%m-%Y %H:%M:%S") == "2021-11-08T09:01:00.25Z");
  CHECK(times({"Apr 3 14 01.02.03.5 pm +01"}, "%b %d %y %I.%M.%S.%f %p %z") == "2014-04-03T12:02:03.5Z");
  CHECK(times({"25263126", "1.5"}, "ms") == "1970-01-01T07:01:03.126Z 1970-01-01T00:00:00.0015Z");
  CHECK(times({"2014-01-02 09:30", "2014-07-02 09:30", "2014-07-02 09:30Z", "2045-07-03 09:30"}, "",
              "America/New_York") ==
        "2014-01-02T14:30:00Z 2014-07-02T13:30:00Z 2014-07-02T09:30:00Z 2045-07-03T13:30:00Z");
  CHECK(times({"2014-01-02"}, "", "+05:30") == "2014-01-01T18:30:00Z");
  CHECK_THAT(times({"2014-11-02 01:30"}, "", "America/New_York"), Contains("happened twice"));
  CHECK_THAT(times({"2014-03-09 02:30"}, "", "America/New_York"), Contains("does not exist"));
  CHECK_THAT(times({"2014-04-03"}, "%d/%m/%Y"), Contains("does not fit"));
  CHECK_THAT(times({"013000", "13000"}, "%H%M%S"),
             StartsWith("1970-01-01T01:30:00Z ticks.csv:3: x: '13000' does not fit"));
  CHECK_THAT(times({"1"}, "%Q"), Contains("unknown directive '%Q'"));
  CHECK_THAT(times({"1"}, "dd/MM/yyyy"), Contains("no directive"));
  CHECK_THAT(times({"1"}, "", "America/NewYork"), Contains("did you mean \"America/New_York\""));
}

TEST_CASE("booleans and IRIs are checked") {
  CHECK(column({.type = kBoolean}, {"TRUE", "0", "yes", "NA"}) == "true false true ~");
  CHECK(column({.type = kBoolean}, {"WAHR", "FAUX"}) == "true false");
  CHECK_THAT(column({.type = kBoolean}, {"2"}), Contains("neither true nor false"));
  CHECK(column({.type = kIri}, {"http://e.org/a", "<http://e.org/a>"}) == "http://e.org/a http://e.org/a");
  CHECK_THAT(column({.type = kIri}, {"http://e.org/a b"}), Contains("is not an IRI"));
}

}  // namespace
}  // namespace semcep::tests
