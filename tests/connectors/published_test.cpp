// Files as their vendors publish them, and the csv-spectrum suite.
#include <filesystem>

#include <catch2/catch.hpp>
#include <simdjson.h>

#include "tests/connectors/reading.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

using enum model::AttributeType;
using From = std::vector<model::InputColumn>;

struct Published {
  std::string file;
  From time;
  model::InputColumn price;
  model::InputColumn volume;
  std::size_t events;
  std::string first;  // in time order
  std::string last;
  std::string format;
};

const std::vector<Published> kPublished{
    {"market/as-published/debs2022-2021-11-08.csv",
     {{"Date"}, {"Time"}},
     {"Last"},
     {"Total volume"},
     198,
     "2021-11-08T09:01:00Z|~|~",
     "2021-11-08T09:01:00Z|~|~",
     "%d-%m-%Y"},
    {"market/as-published/debs2022-2021-11-13.csv",
     {{"Date"}, {"Time"}},
     {"Last"},
     {"Total volume"},
     187,
     "2021-11-13T00:00:00Z|0|~",
     "2021-11-13T18:30:34Z|0|0"},
    {"market/as-published/investing-aapl.csv",
     {{"Date"}},
     {"Price"},
     {"Vol."},
     199,
     "2024-03-19T00:00:00Z|176.08|55220000",
     "2024-12-31T00:00:00Z|250.42|39480000"},
    {"market/as-published/investing-sp500.csv",
     {{"Date"}},
     {"Price"},
     {"Vol."},
     199,
     "2024-03-19T00:00:00Z|5178.51|~",
     "2024-12-31T00:00:00Z|5881.63|~"},
    {"market/as-published/kalshi-ticker-epoch.jsonl",
     {{"msg.ts"}},
     {"msg.price_dollars"},
     {"msg.dollar_volume"},
     199,
     "2026-03-31T02:03:48Z|0.56|394",
     "2026-03-31T02:03:49Z|0.51|7"},
    {"market/as-published/laktory-stock-prices.jsonl",
     {{"data.created_at"}},
     {"data.close"},
     {"data.volume"},
     200,
     "2024-04-09T14:30:00Z|168.6950073242|5975622",
     "2024-05-24T19:30:00Z|189.9799957275|3538245"},
    {"market/as-published/lean-ibm-trades.csv",
     {{"", 1}},
     {"", 2},
     {"", 3},
     200,
     "1970-01-01T04:00:30.27Z|1.8152E6|283",
     "1970-01-01T09:30:17.147Z|1.82E6|100",
     "ms"},
    {"market/as-published/lobster-amzn-message.csv",
     {{"Time"}},
     {"Price"},
     {"Size"},
     199,
     "1970-01-01T09:30:00.01746Z|2.2382E6|1",
     "1970-01-01T09:30:26.0254Z|2.2409E6|100"},
    {"market/as-published/metastock-nasdaq.txt",
     {{"", 2}},
     {"", 6},
     {"", 7},
     200,
     "2008-02-01T09:00:00Z|33.59|5650",
     "2008-02-01T10:08:00Z|32|27211"},
    {"market/as-published/nasdaq-aapl.csv",
     {{"Date"}},
     {"Close/Last"},
     {"Volume"},
     20,
     "2020-04-27T00:00:00Z|283.17|29271890",
     "2020-05-22T00:00:00Z|318.89|20450750"},
    {"market/as-published/nasdaq-nordic-fskrs.csv",
     {{"Date"}},
     {"Closing price"},
     {"Total volume"},
     198,
     "2018-12-27T00:00:00Z|14.7|24544",
     "2019-10-09T00:00:00Z|12.1|19609"},
    {"market/as-published/stooq-aapl.txt",
     {{"date"}, {"time"}},
     {"close"},
     {"vol"},
     199,
     "1984-09-07T00:00:00Z|0.0992653|99149603",
     "1985-06-20T00:00:00Z|0.0590858|227214503"},
    {"market/as-published/stooq-hourly-aapl.txt",
     {{"Date"}, {"Time"}},
     {"Close"},
     {"Volume"},
     199,
     "2019-04-01T16:00:00Z|188.14|3512456",
     "2019-05-10T22:00:00Z|198.59|4932423"},
    {"market/as-published/yahoo-aapl.csv",
     {{"Date"}},
     {"Adj Close"},
     {"Volume"},
     199,
     "2004-08-19T00:00:00Z|1.966391|97230000",
     "2005-06-02T00:00:00Z|5.127599|93493400"},
    {"market/as-published/yfinance-multirow-aapl.csv",
     {{"Datetime"}},
     {"Close"},
     {"Volume"},
     197,
     "2025-05-09T13:44:00Z|198.6334991455078|0",
     "2025-05-09T17:00:00Z|198.0500030517578|88816"},
    {"market/sp500-daily-2016-02-08_2018-02-07.csv.gz",
     {{"date"}},
     {"open"},
     {"volume"},
     252583,
     "2016-02-08T00:00:00Z|35.61|3888601",
     "2018-02-07T00:00:00Z|72.7|4534912"},
    {"market/trades-aig-bac-ibm-2013-10-07.csv.gz",
     {{"time"}},
     {"price"},
     {"size"},
     137816,
     "2013-10-07T08:00:00.614Z|13.94|500",
     "2013-10-07T23:59:57.52Z|48.79|200"},
    {"market/us-minute-bars-2018-02-26_2018-03-02.csv.gz",
     {{"time"}},
     {"close"},
     {"volume"},
     550437,
     "2018-02-26T14:30:00Z|78.68|56770",
     "2018-03-02T21:00:00Z|16.08|62645"},
    {"trades/trades.csv.gz",
     {{"stock_time"}},
     {"price"},
     {"volume"},
     224473,
     "1970-01-01T07:01:03.126Z|27.85|100",
     "1970-01-01T19:59:56.994Z|12.7|200",
     "ms"},
};

TEST_CASE("published price files give their times, prices and volumes") {
  for (const Published& published : kPublished) {
    const auto path = public_data(published.file);
    if (!path) return;
    CAPTURE(published.file);
    const Outcome outcome = read_all(schema_of({{"time", kTimestamp, published.time, published.format},
                                                {"price", kDouble, {published.price}},
                                                {"volume", kInteger, {published.volume}}}),
                                     {.locations = {*path}});
    CHECK(outcome.error.empty());
    REQUIRE(outcome.events.size() == published.events);
    CHECK(outcome.events.front() == published.first);
    CHECK(outcome.events.back() == published.last);
  }
}

// Git takes the carriage returns out of the suite's files.
std::string with_crlf(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '\n' && !result.ends_with('\r')) result += '\r';
    result += c;
  }
  return result;
}

TEST_CASE("the CSV reader agrees with csv-spectrum") {
  const auto archive = public_data("w3c/csv-spectrum.tar.gz");
  if (!archive) return;
  const ScratchFolder folder;
  REQUIRE(std::system(("tar -xzf '" + *archive + "' -C '" + folder.path() + "'").c_str()) == 0);
  int compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("csv-spectrum/csvs"))) {
    const std::string name = entry.path().stem();
    CAPTURE(name);
    std::string text = contents_of(entry.path());
    if (name.ends_with("_crlf")) text = with_crlf(text);
    simdjson::dom::parser parser;
    const simdjson::dom::element answer = parser.load(folder.path("csv-spectrum/json/" + name + ".json"));
    std::vector<simdjson::dom::object> rows;
    if (answer.is_object()) {
      rows.emplace_back(answer);
    } else {
      for (const simdjson::dom::object row : answer) rows.push_back(row);
    }
    for (const auto field : rows.front()) {
      // The suite's answer for this column is another number than its CSV file has.
      if (name == "location_coordinates" && field.key == "Contact Phone Number") continue;
      Lines expected;
      for (const auto row : rows) {
        const std::string_view value = row[field.key];
        expected.emplace_back(value.empty() ? "~" : value);
      }
      CHECK(read_file(text, schema_of({{std::string(field.key), kString}})).events == expected);
    }
    ++compared;
  }
  CHECK(compared == 12);
}

}  // namespace
}  // namespace semcep::tests
