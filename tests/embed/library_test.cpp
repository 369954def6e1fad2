// <semcep/semcep.h>, as a host uses it.
#include <catch2/catch.hpp>

#include "engine/include/semcep/semcep.h"
#include "tests/support/files.h"

namespace semcep {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using Lines = std::vector<std::string>;

constexpr const char* kRise = R"(
STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE, twice DOUBLE = 2 * price, volume INTEGER)
EVENT Rise {
  MATCH ticks AS a SEQ ticks AS b { FILTER (b.price > a.price) }
  WITHIN 10s PARTITION BY symbol
  SELECT b.symbol AS symbol, b.twice AS twice
})";

Time at(int seconds) { return Time(std::chrono::seconds(seconds)); }

// Keeps the JSON of each match from its first column on.
struct Host {
  explicit Host(const std::string& text, const Options& options = {}, std::string_view state = {})
      : engine(
            Program::compile(text), [this](const Match& match) { keep(match); }, options, state) {}

  void keep(const Match& match) {
    const std::string_view json = match.json();
    lines.emplace_back(json.substr(json.rfind('"' + match.output().columns.front() + "\":")));
    lines.back().pop_back();
  }

  Lines lines;
  Engine engine;
};

TEST_CASE("a program describes its inputs and outputs") {
  const Program program = Program::compile(kRise);
  REQUIRE(program.inputs().size() == 1);
  const std::vector<Attribute>& attributes = program.inputs().front().attributes;
  REQUIRE(attributes.size() == 4);
  CHECK(attributes.back().name == "volume");
  CHECK(attributes.back().type == Type::kInteger);
  CHECK(program.outputs().front().columns == Lines{"symbol", "twice"});
}

TEST_CASE("errors are of three kinds") {
  CHECK_THROWS_AS(Program::compile("EVENT E { MATCH nothing }"), ProgramError);
  CHECK_THROWS_WITH(Program::compile("EVENT E { MATCH nothing }", {}, "mine.cep"), Contains("mine.cep:1:17"));
  CHECK_THROWS_AS(Program::load("/no/such.cep"), UsageError);
  CHECK_THROWS_AS(Program::compile(kRise, {.emit = {"Fall"}}), UsageError);
  CHECK_THROWS_AS(run(Program::compile(kRise), {"/no/such.csv"}, {}), DataError);
  Host host(kRise);
  CHECK_THROWS_WITH(host.engine.push("tick", {}), Contains("did you mean 'ticks'?"));
  CHECK_THROWS_WITH(host.engine.push("ticks", {at(1)}), Contains("time, symbol, price, volume"));
  const std::vector<std::int64_t> one{1};
  const std::vector<std::int64_t> two{1, 2};
  CHECK_THROWS_WITH(host.engine.push_batch("ticks", {one, one, two, one}), Contains("column 3"));
  host.engine.finish();
  CHECK_THROWS_AS(host.engine.advance(at(1)), UsageError);
}

TEST_CASE("a match arrives during the push that completes it") {
  Host host(kRise);
  host.engine.push("ticks", {at(1), "A", 10.0, 5});
  CHECK(host.lines.empty());
  host.engine.push("ticks", {at(1), "A", 11, {}});
  CHECK(host.lines == Lines{R"("symbol":"A","twice":22)"});
  CHECK(host.engine.stats().events == 2);
}

TEST_CASE("values are converted to their attributes' types") {
  const auto [type, given, expected] = GENERATE(table<std::string, Value, std::string>({
      {"INTEGER", 3.0, "3"},
      {"INTEGER", "1,234,567", "1234567"},
      {"INTEGER", 1e16, "10000000000000000"},
      {"DECIMAL", 0.1, "0.1"},
      {"DECIMAL", "1234567890.12345678", "1234567890.12345678"},
      {"DOUBLE", 7, "7"},
      {"DOUBLE", "NA", "null"},
      {"STRING", 42, R"("42")"},
      {"BOOLEAN", 1, "true"},
      {"IRI", "<http://example.org/a>", R"("http://example.org/a")"},
      {"TIMESTAMP", 1'700'000'000'123, R"("2023-11-14T22:13:20.123Z")"},
      {"TIMESTAMP FORMAT \"s\"", 5, R"("1970-01-01T00:00:05Z")"},
      {"TIMESTAMP ZONE \"Europe/Berlin\"", "2024-01-02 10:00", R"("2024-01-02T09:00:00Z")"},
  }));
  Host host("STREAM s (time TIMESTAMP, x " + type + ") EVENT E { MATCH s SELECT s.x AS x }");
  // The first may settle a spelling for the second.
  host.engine.push("s", {at(1), given});
  host.engine.push("s", {at(2), given});
  CHECK(host.lines == Lines(2, "\"x\":" + expected));
}

TEST_CASE("a match gives each shape of column") {
  const Program program = Program::compile(R"(
    STREAM s (time TIMESTAMP, n DECIMAL)
    EVENT Whole { MATCH s AS a { FILTER (a.n < 2) } TIMES 2 SEQ (s AS b OR s AS c { FILTER (false) }) WITHIN 9s }
    EVENT Chosen { MATCH s AS a { VALUES ?v { <urn:x> 2 } FILTER (a.n = 3) } SELECT ?v, a.time - a.time AS gap })");
  Lines seen;
  Engine engine(program, [&](const Match& match) {
    seen.push_back(match.output().name);
    CHECK(match.time() == at(3));
    if (match.output().name == "Whole") {
      CHECK(match.start() == at(1));
      const auto first = std::get<Object>(std::get<Array>(match["a"]).at(1));
      CHECK(first.at(1).name == "n");
      CHECK(std::get<double>(first.at(1).value) == 1.5);
      CHECK(std::get<Time>(std::get<Object>(match[1]).at(0).value) == at(3));
      CHECK(std::holds_alternative<std::monostate>(match["c"]));
    } else {
      CHECK((match["v"] == Value(Array{"urn:x", 2})));
      CHECK((match["v"] != Value(Array{"urn:x", 3})));
      CHECK(std::get<Duration>(match["gap"]) == 0s);
      CHECK_THROWS_WITH(match["gaps"], Contains("did you mean 'gap'?"));
      CHECK_THROWS_AS(match[2], UsageError);
    }
  });
  engine.push_text("s", "time,n\n1970-01-01T00:00:01Z,1\n1970-01-01T00:00:02Z,1.5\n1970-01-01T00:00:03Z,3\n");
  CHECK(seen == Lines{"Whole", "Chosen"});
}

TEST_CASE("a long batch gives the same in any order") {
  constexpr int kRows = 10'000;
  std::vector<Time> times;
  std::vector<std::int64_t> prices;
  for (int row = 0; row < kRows; ++row) {
    times.push_back(at(row));
    prices.push_back(row * 7919 % 101);
  }
  const std::vector<std::string_view> symbols(kRows, "A");
  Host in_order(kRise);
  in_order.engine.push_batch("ticks", {times, symbols, prices, prices});
  std::ranges::rotate(times, times.begin() + 4500);
  std::ranges::rotate(prices, prices.begin() + 4500);
  Host rotated(kRise);
  rotated.engine.push_batch("ticks", {times, symbols, prices, prices});
  CHECK(in_order.lines.size() > kRows / 2);
  CHECK(rotated.lines == in_order.lines);
}

TEST_CASE("a bad event ends a push, or is skipped") {
  const std::vector<Time> times{at(5), at(6), at(7), at(8)};
  const Lines symbols(4, "A");
  const std::vector<Value> prices{1, 2, "high", 4};
  SECTION("those before it are taken, and the engine goes on") {
    Host host(kRise);
    CHECK_THROWS_WITH(host.engine.push_batch("ticks", {times, symbols, prices, prices}),
                      Contains("ticks:3: price: 'high'"));
    CHECK_THROWS_WITH(host.engine.push("ticks", {at(5), "A", 9, 9}), Contains("is late"));
    CHECK_THROWS_WITH(host.engine.push("ticks", {{}, "A", 9, 9}), Contains("has no time"));
    CHECK_THROWS_WITH(host.engine.push("ticks", {at(9), Array(), 9, 9}), Contains("an object or an array"));
    CHECK_THROWS_WITH(host.engine.push_text("ticks", R"({"when": 1})"),
                      Contains("none of the stream's keys"));
    host.engine.push("ticks", {at(6), "A", 3, 3});
    CHECK(host.lines == Lines{R"("symbol":"A","twice":4)", R"("symbol":"A","twice":6)"});
  }
  SECTION("with a handler") {
    std::vector<Reject> rejects;
    Host host(kRise, {.on_reject = [&](const Reject& reject) { rejects.push_back(reject); }});
    host.engine.push_batch("ticks", {times, symbols, prices, prices});
    host.engine.push_text("ticks", "time,symbol,price,volume\n1970-01-01T00:00:09Z,A,5,1\nsoon,A,6,1\n");
    CHECK(host.lines.size() == 3);
    REQUIRE(rejects.size() == 2);
    CHECK(rejects[0].line == 3);
    CHECK(rejects[1].line == 3);
    CHECK(rejects[1].record == "soon,A,6,1");
    CHECK(host.engine.stats().rejected == 2);
  }
}

TEST_CASE("time moves by events, by advance, and at the end only if windows are to be closed") {
  const std::string text = R"(
    STREAM a (time TIMESTAMP, n INTEGER) STREAM b (time TIMESTAMP) STREAM unread (time TIMESTAMP)
    EVENT Alone { MATCH a SEQ NOT b WITHIN 5s SELECT a.n AS n })";
  const bool closes = GENERATE(false, true);
  Host host(text, {.close_windows = closes});
  host.engine.push("a", {at(1), 1});
  host.engine.push("a", {at(20), 2});
  host.engine.advance(at(6));
  CHECK(host.lines.empty());
  host.engine.advance(at(6) + 1ns);
  CHECK(host.lines == Lines{"\"n\":1"});
  host.engine.finish();
  CHECK(host.lines.size() == (closes ? 2 : 1));
  CHECK(host.engine.stats().pending == (closes ? 0 : 1));
}

TEST_CASE("a stream with no time neither waits nor is waited for") {
  SECTION("among its like, in the order of the pushes") {
    Host host(R"(STREAM a (n INTEGER) STREAM b (n INTEGER)
      EVENT E { MATCH (a SEQ b) OR (b AS c SEQ a AS d) WITHIN 1h SELECT COALESCE(b.n, d.n) AS n })",
              {.max_delay = 1h});
    host.engine.push("a", {1});
    host.engine.push("b", {2});
    CHECK(host.lines == Lines{"\"n\":2"});
    host.engine.push_text("a", R"({"n": 3})");
    CHECK(host.lines == Lines{"\"n\":2", "\"n\":3"});
  }
  SECTION("beside one that has times, whose windows it leaves open") {
    Host host(R"(STREAM b (n INTEGER) STREAM a (time TIMESTAMP, n INTEGER)
      EVENT Alone { MATCH a SEQ NOT b WITHIN 5s SELECT a.n AS n })");
    host.engine.push("a", {at(1), 1});
    host.engine.push("a", {at(20), 2});
    CHECK(host.lines == Lines{"\"n\":1"});
    CHECK(host.engine.stats().events == 2);
    host.engine.finish();
    CHECK(host.engine.stats().pending == 1);
  }
}

TEST_CASE("an engine that a handler has failed or called says so") {
  Engine* self = nullptr;
  Engine engine(Program::compile("STREAM s (n INTEGER) EVENT E { MATCH s }"),
                [&](const Match&) { self->advance(at(1)); });
  self = &engine;
  CHECK_THROWS_WITH(engine.push("s", {1}), Contains("from one of its handlers"));
  CHECK_THROWS_WITH(engine.save(), Contains("has failed"));
}

TEST_CASE("saved state") {
  Host first(kRise, {.max_delay = 2s});
  first.engine.push_text(
      "ticks", "volume,price,symbol,time\n1,10,A,1970-01-01T00:00:01Z\n1,12,A,1970-01-01T00:00:05Z");
  std::string state = first.engine.save();
  SECTION("has the runs, the events that wait and the header") {
    if (GENERATE(false, true)) state = tests::contents_of(SEMCEP_SOURCE_DIR "/tests/embed/format-1/engine");
    Host second(kRise, {.max_delay = 2s}, state);
    CHECK_THROWS_WITH(second.engine.push("ticks", {at(2), "A", 1, 1}), Contains("is late"));
    second.engine.push_text("ticks", "1,11,A,1970-01-01T00:00:04Z");
    second.engine.finish();
    CHECK(second.lines == Lines{R"("symbol":"A","twice":22)", R"("symbol":"A","twice":24)"});
  }
  SECTION("has the spellings that pushed values have settled") {
    Host settled(kRise);
    settled.engine.push("ticks", {"25/03/2024", "A", "1,5", 1});
    Host second(kRise, {}, settled.engine.save());
    second.engine.push("ticks", {"01/04/2024", "A", "1.234", 1});
    second.engine.push("ticks", {"01/04/2024", "A", "1.235", 1});
    CHECK(second.lines == Lines{R"("symbol":"A","twice":2470)"});
  }
  SECTION("names what an edit starts afresh") {
    Lines notes;
    std::string edited = kRise;
    Host second(edited.replace(edited.find("10s"), 3, "20s"),
                {.on_note = [&](const std::string& note) { notes.push_back(note); }}, state);
    CHECK(notes == Lines{"note: new or changed, and starting afresh: Rise"});
  }
  SECTION("is refused if it is damaged") {
    state[state.size() / 2] ^= 1;
    CHECK_THROWS_AS(Host(kRise, {}, state), DataError);
  }
}

}  // namespace
}  // namespace semcep
