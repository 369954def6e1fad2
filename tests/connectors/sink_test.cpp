#include "connectors/sink.h"

#include <array>
#include <cmath>
#include <random>
#include <set>

#include <catch2/catch.hpp>
#include <unistd.h>

#include "connectors/output/value_text.h"
#include "connectors/reject_log.h"
#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/output_file.h"
#include "model/vocabulary.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

using connectors::OutputFormat;
using model::kSecond;
using model::Value;
using Shape = model::ResultColumn::Shape;

const std::vector<model::ResultSchema> kSchemas{
    {"Rally", {{"name"}, {"price"}, {"sector", Shape::kArray}}},
    {"Dip", {{"price"}, {"a", Shape::kObject, {"x", "y"}}, {"b", Shape::kObjects, {"x"}}}}};

std::string written(std::string_view name, std::optional<OutputFormat> format = {}) {
  const ScratchFolder folder;
  model::TermTable terms;
  const auto sink = connectors::open_sink(kSchemas, {folder.path(name), format}, terms);
  const auto write = [&](std::size_t schema, const std::vector<Value>& cells) {
    sink->write(schema, {2 * kSecond, kSecond / 4, cells});
  };
  const auto n = Value::integer;
  write(0,
        {terms.string("=\"é\"\x1B"), Value::real(-1.5), n(2), terms.iri("urn:a"), terms.tagged("b", "en")});
  write(0, {{}, Value::real(450), n(0)});
  write(1, {terms.literal("042", model::xsd::kInteger),
            n(1),
            Value::boolean(true),
            Value::duration(kSecond),
            n(2),
            n(7),
            {}});
  write(1, {Value::real(NAN), n(0), n(1), Value::date_time(-kSecond)});
  sink->finish();
  return contents_of(folder.path(name));
}

TEST_CASE("JSON Lines has every shape and kind") {
  CHECK(
      written("out") ==
      R"({"event":"Rally","time":"1970-01-01T00:00:02Z","start":"1970-01-01T00:00:00.25Z","name":"=\"é\"\u001b","price":-1.5,"sector":["urn:a","b"]}
{"event":"Rally","time":"1970-01-01T00:00:02Z","start":"1970-01-01T00:00:00.25Z","name":null,"price":450,"sector":[]}
{"event":"Dip","time":"1970-01-01T00:00:02Z","start":"1970-01-01T00:00:00.25Z","price":42,"a":{"x":true,"y":"PT1S"},"b":[{"x":7},{"x":null}]}
{"event":"Dip","time":"1970-01-01T00:00:02Z","start":"1970-01-01T00:00:00.25Z","price":"NaN","a":null,"b":[{"x":"1969-12-31T23:59:59Z"}]}
)");
}

TEST_CASE("CSV has one header for all statements, and no formulas") {
  CHECK(written("out.CSV") ==
        "event,time,start,name,price,sector,a.x,a.y,b.x\n"
        "Rally,1970-01-01T00:00:02Z,1970-01-01T00:00:00.25Z,\"'=\"\"é\"\"\x1B\",-1.5,\"urn:a; b\",,,\n"
        "Rally,1970-01-01T00:00:02Z,1970-01-01T00:00:00.25Z,,450,,,,\n"
        "Dip,1970-01-01T00:00:02Z,1970-01-01T00:00:00.25Z,,42,,true,PT1S,\"7; \"\n"
        "Dip,1970-01-01T00:00:02Z,1970-01-01T00:00:00.25Z,,NaN,,,,1969-12-31T23:59:59Z\n");
}

TEST_CASE("a table is aligned, and shows control characters as text") {
  CHECK(written("out.csv", OutputFormat::kTable) ==
        R"(event  time                  start                    name      price  sector
-----  --------------------  -----------------------  --------  -----  --------
Rally  1970-01-01T00:00:02Z  1970-01-01T00:00:00.25Z  ="é"\x1b   -1.5  urn:a; b
Rally  1970-01-01T00:00:02Z  1970-01-01T00:00:00.25Z              450

event  time                  start                    price  a.x   a.y   b.x
-----  --------------------  -----------------------  -----  ----  ----  --------------------
Dip    1970-01-01T00:00:02Z  1970-01-01T00:00:00.25Z     42  true  PT1S  7;
Dip    1970-01-01T00:00:02Z  1970-01-01T00:00:00.25Z    NaN              1969-12-31T23:59:59Z
)");
}

TEST_CASE("numbers and times that are written read back the same") {
  std::mt19937_64 random(3);
  std::array<char, connectors::kMaxNumberLength> buffer{};
  const auto text = [&](Value value) {
    return std::string(buffer.data(), connectors::write_bare(buffer.data(), value));
  };
  connectors::TimeWriter times;
  model::Time time = -5 * kSecond;
  for (int round = 0; round < 3000; ++round) {
    const auto units = static_cast<std::int64_t>(random()) >> (1 + random() % 63);
    REQUIRE(text(Value::integer(units)) == std::to_string(units));
    const Value decimal = Value::decimal({units, static_cast<int>(random() % 19)});
    REQUIRE(Value::decimal(*model::parse_decimal(text(decimal))) == decimal);
    const Value real = Value::real(round % 2 == 0 ? decimal.to_double() : std::bit_cast<double>(random()));
    if (connectors::is_bare(real)) REQUIRE(Value::real(*model::parse_double(text(real))) == real);
    time += static_cast<model::Time>(random() % 5) * (round < 1500 ? 125 * model::kMillisecond : 123'456'789);
    REQUIRE(std::string(buffer.data(), times.write(buffer.data(), time)) == model::format_time(time));
  }
}

// It remembers, from run to run, what a destination with transactions would.
struct Ledger {
  std::vector<std::string> ids;
  std::vector<std::uint64_t> commits;

  std::unique_ptr<connectors::Sink> open(const model::TermTable& terms) {
    struct Clerk final : connectors::Outlet {
      explicit Clerk(Ledger& kept) : ledger(kept) {}
      void send(const connectors::Delivery& delivery) override { ledger.ids.emplace_back(delivery.id); }
      void confirm() override {}
      void commit(std::uint64_t total) override { ledger.commits.push_back(total); }
      std::optional<std::uint64_t> committed() override {
        return ledger.commits.empty() ? std::nullopt : std::optional(ledger.commits.back());
      }
      Ledger& ledger;
    };
    return connectors::sink_into(std::make_unique<Clerk>(*this), "ledger", {{"E"}}, terms);
  }
};

TEST_CASE("equal matches have different ids, and none that was committed is sent again") {
  const model::TermTable terms;
  Ledger unbroken;
  const auto whole = unbroken.open(terms);
  for (int match = 0; match < 3; ++match) whole->write(0, {});
  CHECK(std::set(unbroken.ids.begin(), unbroken.ids.end()).size() == 3);

  Ledger ledger;
  const auto first = ledger.open(terms);
  first->resume("");
  first->write(0, {});
  const std::string older = first->save();
  first->commit();
  first->write(0, {});
  const std::string newer = first->save();
  CHECK(ledger.open(terms)->has_delivered(older));
  CHECK(!ledger.open(terms)->has_delivered(newer));
  first->commit();

  const auto second = ledger.open(terms);
  second->resume(older);
  second->commit();
  second->write(0, {});
  second->write(0, {});
  second->finish();
  CHECK(ledger.ids == unbroken.ids);
  CHECK(ledger.commits == std::vector<std::uint64_t>{0, 1, 2, 2, 3});
}

TEST_CASE("a full disk and a wrong path are errors") {
  const model::TermTable terms;
  const auto sink = connectors::open_sink({{"E"}}, {"/dev/full"}, terms);
  sink->write(0, {});
  CHECK_THROWS_WITH(sink->finish(), "cannot write /dev/full: No space left on device");
  const ScratchFolder folder;
  CHECK_THROWS_AS(connectors::open_sink({}, {folder.path("no/out")}, terms), model::DataError);
}

TEST_CASE("a reader of standard output may go away") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  close(ends[0]);
  const int saved = dup(STDOUT_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  bool closed = false;
  try {
    const model::TermTable terms;
    const auto sink = connectors::open_sink({{"E"}}, {}, terms);
    sink->write(0, {});
    sink->flush();
  } catch (const model::OutputClosed&) {
    closed = true;
  }
  dup2(saved, STDOUT_FILENO);
  close(saved);
  close(ends[1]);
  CHECK(closed);
}

TEST_CASE("rejects are kept as JSON Lines") {
  const ScratchFolder folder;
  connectors::RejectLog log(folder.path("rejects"));
  log.write({"a.csv", 3, "why", "hint", "1,\"\xE9\""});
  log.flush();
  CHECK(contents_of(folder.path("rejects")) ==
        R"({"source":"a.csv","line":3,"reason":"why","record":"1,\"é\""})"
        "\n");
}

}  // namespace
}  // namespace semcep::tests
