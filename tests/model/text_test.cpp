#include "model/text.h"

#include <catch2/catch.hpp>

#include "model/diagnostic.h"
#include "model/inert_text.h"
#include "model/time.h"
#include "model/unicode.h"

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

TEST_CASE("carets stand under wide characters, on lines that end with CR alone") {
  SourceFiles files;
  files.add("a.cep", "first\r株 価格\rlast");
  CHECK(files.render({.span = {0, 10, 16}, .message = "no"}) ==
        "a.cep:2:3: error: no\n"
        "  2 | 株 価格\n"
        "    |    ^^^^\n");
}

TEST_CASE("every character is read back as it was written, and nothing else is a character") {
  for (char32_t code = 0; code <= 0x10FFFF; code += code < 0x11000 ? 1 : 0xFF) {
    std::string text;
    append_character(text, code);
    const Character read = first_character(text);
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    if (is_surrogate ? read.length != 0 : read.code != code || read.length != text.size())
      FAIL(std::to_string(code));
  }
  for (const std::string_view bytes :
       {"\x80", "\xC0\xAF", "\xE2\x82", "\xE0\x80\xAF", "\xF4\x90\x80\x80", "\xC3("})
    CHECK(first_character(bytes).length == 0);
}

TEST_CASE("what a terminal would obey is shown as escapes") {
  const std::string text = "é\x1b[2J\x7f\u009b\x9b" + std::string("\xE2\x80") + "\xAE\r\t\r\n";
  CHECK(printable(text) == R"(é\x1b[2J\x7f\u009b\x9b\u202e\x0d\t\x0d\n)");
  CHECK(inert_on_terminal(text) == R"(é\x1b[2J\x7f\u009b\x9b\u202e\x0d)"
                                   "\t\r\n");
  CHECK(printable("ééé", 3) == "éé...");
}

TEST_CASE("a JSON string is valid and inert whatever its bytes") {
  std::string json;
  append_json_string(json, "é\"\\\n\x1b\x7f\u009b\xFF");
  CHECK(json == R"("é\"\\\n\u001b\u007f\u009b)"
                "\uFFFD\"");
}

TEST_CASE("no cell starts with a formula, wherever a spreadsheet cuts the text") {
  CHECK(inert_in_spreadsheet(" =1+1") == "' =1+1");
  CHECK(inert_in_spreadsheet("a;=b\t@c\n+d;\"-e") == "a;'=b\t'@c\n'+d;\"'-e");
  CHECK(inert_in_spreadsheet("1; -2; a-b=c") == "1; -2; a-b=c");
}
