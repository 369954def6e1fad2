#include <catch2/catch.hpp>

#include "tests/connectors/reading.h"

namespace semcep::tests {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using enum model::AttributeType;

const Lines kTwoTicks{"2014-05-27T09:30:00Z|Müller|46.5|1200", "2014-05-27T09:31:00Z|SAP|66|~"};

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST_CASE("the same ticks are read however they were saved") {
  const std::u16string wide =
      u"time\tsymbol\tprice\tvolume\r\n2014-05-27 09:30\tMüller\t46,5\t1.200\r\n2014-05-27 "
      u"09:31\tSAP\t66\t\r\n";
  const std::string text = GENERATE_COPY(
      as<std::string>(),
      "time,symbol,price,volume\n2014-05-27 09:30,Müller,46.5,1200\n2014-05-27 09:31,SAP,66,",
      "time,symbol,price,volume\r2014-05-27 09:30,M\xFCller,46.5,1200\r2014-05-27 09:31,SAP,66,\r",
      "time,symbol,price,volume\r\r\n2014-05-27 09:30,Müller,46.5,1200\r\r\n2014-05-27 "
      "09:31,SAP,66,\r\r\n\x1A",
      "\xEF\xBB\xBF\"Time\",\"Symbol\",\"Price\",\"Volume\"\r\n\"2014-05-27 "
      "09:30\",\"Müller\",\"46.5\",\"1,200\"\r\n"
      "\"\",\"\",\"\",\"\"\r\n\"2014-05-27 09:31\",\"SAP\",\"66\",\"\"\r\n",
      "Prices, by time;;;\n;;;\nTime; Symbol ;PRICE;Volume\n27.05.2014 09:31;SAP;66;\n;;;\n27.05.2014 "
      "09:30;Müller;46,5;1.200\n",
      "sep=;\ntime;symbol;price;volume;\n2014-05-27 09:30;Müller;46,50 €;1200;\n2014-05-27 09:31;SAP;66;NA\n",
      "# time, symbol, price, volume\n\ntime|symbol|price|volume\n# 1\n2014-05-27 "
      "09:30|Müller|46.5|1200\n2014-05-27 09:31|SAP|66|\n",
      "# time,symbol,price,volume\n2014-05-27 09:30,Müller,46.5,1.2e3\n2014-05-27 09:31,SAP,66,nan\n",
      ",volume,note,<PRICE>,symbol,time\n0,1200.0,\"a,\n\"\"b\"\"\", $46.5, \"Müller\" "
      ",1401183000\n1,,5'11\",66,SAP,1401183060\n",
      "time symbol price volume\n1401183000 Müller 46.5 1200\n1401183060 SAP 66 NA\n",
      "time,symbol,price,volume\nUTC,,EUR,shares\n1401183000,Müller,46.5,1200,\ntime,symbol,price,"
      "volume\n1401183060,SAP,66,,\n"
      "\nTotal,,,1200\nDownloaded on 28 May, 2014\n",
      "  time        symbol  price volume \r\n1401183000  Müller   46.5   1200\r\n1401183060 \"SAP\"  66 NA  "
      "\r\n",
      "```csv\ntime\u00A0,\u200Bsymbol,price,volume\n,,$,-\n1401183000,Müller,46.5,1200\n1401183060,SAP,66,"
      "\n```\n",
      "symbol,time,price,volume\rMüller,1401183000,46.5,1200\r\nSAP,1401183060,66,\r\n",
      "Ticker,A,A,A\nPrice,symbol,price,volume\ntime,,,\n1401183000,Müller,46.5,1200\n1401183060,SAP,66,\n",
      utf16(u"\uFEFF" + wide, false), utf16(u"\uFEFF" + wide, true), utf16(wide, false));
  CAPTURE(text);
  for (const std::size_t chunk_size : {1, 65536}) {
    const Outcome outcome = read_file(text, ticks(), {.chunk_size = chunk_size});
    CHECK(outcome.error.empty());
    CHECK(outcome.events == kTwoTicks);
  }
}

TEST_CASE("UTF-16 keeps characters beyond the first plane") {
  const std::u16string row = u"\U0001F600,1\n";
  std::u16string text = u"\uFEFFa,b\n";
  for (int i = 0; i < 5000; ++i) text += row;
  CHECK(read_file(utf16(text, false), schema_of({{"a", kString}})).events == Lines(5000, "\U0001F600"));
}

TEST_CASE("aligned columns keep their values, however the spaces fall") {
  CHECK(read_file("time  price volume\n1 12.345  10\n", schema_of({{"time", kTimestamp}, {"price", kDouble}}))
            .events == Lines{"1970-01-01T00:00:01Z|12.345"});
}

TEST_CASE("names ignore case in every script") {
  const auto schema = schema_of({{"цена", kInteger}, {"größe", kInteger}});
  CHECK(read_file("ЦЕНА,GRÖßE\n1,2\n", schema).events == Lines{"1|2"});
  CHECK(read_file(R"({"Цена":1,"GRÖßE":2})", schema).events == Lines{"1|2"});
}

TEST_CASE("text in a code page of another script is refused, not garbled") {
  const std::string cyrillic = "\xD1\xE1\xE5\xF0";
  CHECK_THAT(read_file("time,symbol,price,volume\n1," + cyrillic + ",1,1\n").error,
             StartsWith("ticks.csv:2: symbol: ") && Contains("iconv"));
  CHECK_THAT(read_file(R"({"time":1,"symbol":")" + cyrillic + "\"}\n").error,
             StartsWith("ticks.csv:1: ") && Contains("iconv"));
}

TEST_CASE("a zero byte in a row does not make the file binary") {
  const std::string symbol("A\0", 2);
  CHECK(read_file("time,symbol,price,volume\n1," + symbol + ",1,1\n").events ==
        Lines{"1970-01-01T00:00:01Z|" + symbol + "|1|1"});
}

TEST_CASE("a decimal mark that is guessed between semicolons gets a warning") {
  const std::string text = "time;symbol;price;volume\n1;A;1.234;1\n";
  CHECK_THAT(read_file(text).notes,
             Contains("warning: no number shows the decimal mark") && Contains("FORMAT"));
  CHECK(read_file(text + "2;A;1.5;1\n").notes.empty());
}

TEST_CASE("FROM names, numbers and joins columns") {
  const auto named = schema_of({{"time", kTimestamp, {{"Date"}, {"Time"}}},
                                {"price", kDouble, {{"Last Price"}}},
                                {.name = "x", .computed = true}});
  CHECK(read_file("date,time,\"last price\"\n20140527,93000,2\n", named).events ==
        Lines{"2014-05-27T09:30:00Z|2|~"});
  const auto numbered = schema_of({{"time", kTimestamp, {{"", 1}}}, {"price", kDouble, {{"", 3}}}});
  CHECK(read_file("5;A;1,5;2,5;3,5\n", numbered).events == Lines{"1970-01-01T00:00:05Z|1.5"});
  const Outcome with_header = read_file("when,what,price\n5,A,1.5\n", numbered);
  CHECK(with_header.lines == std::vector<std::uint64_t>{2});
  CHECK_THAT(with_header.notes, StartsWith("ticks.csv:1: note: taken as a heading"));
  CHECK_THAT(read_file("5,A\n", numbered).error,
             Contains("'price' is read from column 3, but the row has 2 fields"));
}

TEST_CASE("a header that cannot give the attributes is an error") {
  CHECK(read_file("Title\ntime,symbol,Prize,volume\n1,A,1,1\n").error ==
        "ticks.csv:2: there is no column 'price'; the columns are: time, symbol, Prize, volume\n"
        "hint: name its column after the type of 'price': FROM \"Prize\"");
  CHECK_THAT(read_file("1,A,1,1\n").error, Contains("no header") && Contains("1, A, 1, 1"));
  CHECK_THAT(read_file("time,symbol,price,volume,price\n1,A,1,1,2\n").error, Contains("columns 3 and 5"));
  CHECK(read_file("time,symbol,PRICE,volume,price\n0,A,1,1,2\n").events ==
        Lines{"1970-01-01T00:00:00Z|A|2|1"});
  CHECK_THAT(read_file(std::string("\x7F"
                                   "ELF\0\0\0",
                                   7))
                 .error,
             Contains("not a text file"));
}

TEST_CASE("an input without rows has no events") {
  CHECK(read_file("time,symbol,price,volume") == Outcome{});
  CHECK(read_file("\n\n") == Outcome{.notes = "ticks.csv: warning: the input is empty\n"});
  CHECK(read_file("") == Outcome{.notes = "ticks.csv: warning: the input is empty\n"});
}

TEST_CASE("a bad row ends the run after the events before it, or is skipped") {
  const std::string text =
      "time,symbol,price,volume\n1,\"A\nB\",1,1\n2,A,twelve,x\n3,A,1\n4,A,1,234.5,7\n,A,1,1\n#N/A,A,1,1\nno "
      "footer\n5,A,1,1\n6,A";
  const Outcome stopped = read_file(text);
  CHECK(stopped.lines == std::vector<std::uint64_t>{2});
  CHECK(stopped.rejects.size() == 1);
  CHECK_THAT(stopped.error, StartsWith("ticks.csv:4: price: 'twelve' is not a number"));

  const Outcome skipped = read_file(text, ticks(), {.skip_rejects = true});
  CHECK(skipped.lines == std::vector<std::uint64_t>{2, 10});
  CHECK(skipped.records.front() == "2,A,twelve,x");
  CHECK(skipped.rejects ==
        Lines{"4: price: 'twelve' is not a number", "5: the row has 3 fields, but the header has 4",
              "6: the row has 5 fields, but the header has 4", "7: time: the event has no time",
              "8: time: the event has no time", "9: the row has 1 field, but the header has 4",
              "11: the row has 2 fields, but the header has 4"});
}

TEST_CASE("a bad first row is no heading, and a split number no trailing comma") {
  const std::string header = "time,symbol,price,volume\n";
  CHECK_THAT(read_file(header + "soon,A,,\n").error, StartsWith("ticks.csv:2: time: 'soon'"));
  CHECK_THAT(read_file(header + ",A,NA,NA\n").error, StartsWith("ticks.csv:2: time: the event has no time"));
  CHECK_THAT(read_file(header + "1,A,999,\n2,A,1,234,\n").error,
             StartsWith("ticks.csv:3: the row has 5 fields"));
}

TEST_CASE("a spreadsheet's day numbers get a warning") {
  CHECK_THAT(read_file("time,symbol,price,volume\n41786.39,A,1,1\n").notes,
             Contains("ticks.csv:2: warning") && Contains("day number"));
}

TEST_CASE("a short year that may come first gets a warning") {
  const auto notes = [](const std::string& date) {
    return read_file("time,symbol,price,volume\n" + date + ",A,1,1\n").notes;
  };
  CHECK_THAT(notes("24/01/15"), Contains("ticks.csv: warning") && Contains("%y/%m/%d"));
  CHECK_THAT(notes("24.01.15"), Contains("ticks.csv: warning"));
  for (const char* date : {"24/01/2015", "24/01/98", "1/24/15"}) CHECK(notes(date).empty());
}

TEST_CASE("a stray quote never swallows rows in silence") {
  const std::string head = "time,symbol,price,volume,note\n1,A,1,1,\"open\n2,A,1,1,x\n";
  CHECK(read_file("\"Title\ntime,symbol,price,volume\n").error ==
        "ticks.csv:1: a quote opens here and is never closed");
  CHECK_THAT(read_file(head).error, StartsWith("ticks.csv:2: a quote opens here and is never closed"));
  CHECK_THAT(read_file(head + "3,A,1,1,\"again\n").error,
             StartsWith("ticks.csv:2: a quote opens here, and closes"));
  CHECK_THAT(read_file("time,symbol,price,volume\n1,A,1,1\n2,\"" + std::string(40 << 20, 'x')).error,
             StartsWith("ticks.csv:3: the record is longer than 16 MiB"));
}

TEST_CASE("an ambiguous value is not skipped") {
  const std::string text = "time,symbol,price,volume\n03/04/2014,A,1,1\n";
  CHECK_THAT(read_file(text, ticks(), {.skip_rejects = true}).error, Contains("FORMAT"));
  CHECK_THAT(read_pipe(text).error, Contains("FORMAT"));
  CHECK(read_pipe(text + "13/04/2014,A,1,1\n").events.front() == "2014-04-03T00:00:00Z|A|1|1");
}

}  // namespace
}  // namespace semcep::tests
