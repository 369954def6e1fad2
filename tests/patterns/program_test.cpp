#include <algorithm>

#include "sparql/analysis.h"
#include "sparql/compiled_expression.h"
#include "tests/patterns/compiling.h"

namespace semcep::patterns {
namespace {

using model::kMinute;
using model::kSecond;
using model::Value;
using tests::Compiled;
using Kind = Reference::Kind;
using Op = PatternNode::Op;
using Role = sparql::Variable::Role;
using Shape = model::ResultColumn::Shape;
using Indexes = std::vector<std::size_t>;

Slot slot_of(const ComplexEvent& event, const std::string& name) {
  const auto found = std::ranges::find(event.variables, name, &sparql::Variable::name);
  REQUIRE(found != event.variables.end());
  return static_cast<Slot>(found - event.variables.begin());
}

// `step.attribute` for each origin of the reference of that name, which must be of that kind.
std::string origins_of(const ComplexEvent& event, const std::string& name, Kind kind) {
  const auto found = std::ranges::find(event.references, slot_of(event, name), &Reference::slot);
  REQUIRE(found != event.references.end());
  CHECK(found->kind == kind);
  std::string text;
  for (const auto& [step, attribute] : found->origins) {
    text += (text.empty() ? "" : " ") + std::to_string(step) +
            (attribute ? "." + std::to_string(*attribute) : "");
  }
  return text;
}

Value evaluated(Compiled& compiled, const sparql::Expression& expression, const std::vector<Value>& row) {
  return sparql::CompiledExpression(expression, compiled.terms).evaluate(row);
}

TEST_CASE("a stream keeps how its attributes are read") {
  const Compiled compiled(
      R"(stream `my bars` (select string from 3, at TIMESTAMP FROM "Date" "Time" ZONE "CET" FORMAT "%d",
                                               other TIMESTAMP)
                             STREAM minutes EVERY 1 minute  STREAM untimed (x DOUBLE))");
  const std::vector<Stream>& streams = compiled.program().streams;
  const model::Schema& bars = streams[2].schema;
  CHECK(bars.name == "my bars");
  CHECK(bars.time_attribute == 1);
  CHECK(bars.attributes[0].name == "select");
  CHECK(bars.attributes[0].from.at(0).number == 3);
  CHECK(bars.attributes[1].from.at(1).name == "Time");
  CHECK(bars.attributes[1].format == "%d");
  CHECK(bars.attributes[1].zone == "CET");
  CHECK(streams[3].every == kMinute);
  CHECK(streams[3].schema.time_attribute == 0);
  CHECK_FALSE(streams[4].schema.time_attribute);
}

TEST_CASE("a computed attribute reads attributes as slots") {
  Compiled compiled(R"(STREAM s (id STRING, total DOUBLE = price * 2, node IRI = <http://a/{id}#it>,
                                 mean DOUBLE = AVG(total) OVER 5m BY id, node, n INTEGER = COUNT(*) OVER 1s, price DOUBLE))");
  const Stream& stream = compiled.program().streams.back();
  REQUIRE(stream.computed.size() == 4);
  CHECK(stream.schema.attributes[1].computed);
  CHECK_FALSE(stream.schema.attributes[5].computed);
  const std::vector<Value> row = {compiled.terms.string("Nestlé S/A"), {}, {}, {}, {}, Value::real(4)};
  CHECK(evaluated(compiled, stream.computed[0].expression, row) == Value::real(8));
  CHECK(compiled.terms.to_ntriples(evaluated(compiled, stream.computed[1].expression, row)) ==
        "<http://a/Nestlé%20S%2FA#it>");

  const ComputedAttribute& mean = stream.computed[2];
  CHECK(mean.attribute == 3);
  CHECK(mean.expression.slot == 1);
  CHECK(mean.moving.value().aggregate == sparql::Aggregate::kAvg);
  CHECK(mean.moving->window == 5 * kMinute);
  CHECK(mean.moving->by == Indexes{0, 2});
  CHECK(evaluated(compiled, stream.computed[3].expression, row).is_bound());
}

TEST_CASE("operators, windows and repetitions make the tree of a pattern") {
  const Compiled compiled(R"(EVENT E {
    MATCH STRICT ticks AS a? SEQ news SEQ WITHIN 2s ((ticks AS b TIMES 2 TO 4 AND NOT news AS x WITHIN 3s) WITHIN 5s)
      SEQ (ticks AS c* OR (ticks AS d+ SIM ticks AS e TIMES 3))
    WITHIN PT1M PARTITION BY symbol, time CONSUME SUPPRESS 15s BY news.title })");
  const ComplexEvent& event = compiled.event();
  CHECK(event.policy == Policy::kStrict);
  CHECK(event.window.value().length == kMinute);
  CHECK(event.consume);
  CHECK(event.suppress.value().duration == 15 * kSecond);
  CHECK(event.suppress->by.at(0).slot == slot_of(event, "news.title"));

  REQUIRE(event.pattern.operands.size() == 4);
  const PatternNode& both = event.pattern.operands[2];
  CHECK(both.op == Op::kAnd);
  CHECK(both.link == 2 * kSecond);
  CHECK(both.window == 3 * kSecond);
  CHECK(event.steps[both.operands.at(1).step].negated);
  CHECK(event.pattern.operands[3].operands.at(1).op == Op::kSim);

  Indexes counts;
  for (const Step& step : event.steps) counts.insert(counts.end(), {step.least, step.most});
  CHECK(counts == Indexes{0, 1, 1, 1, 2, 4, 1, 1, 0, Step::kUnlimited, 1, Step::kUnlimited, 3, 3});
  CHECK(event.steps[0].partition == Indexes{1, 0});
  CHECK(event.steps[1].partition == Indexes{1, 2});
}

TEST_CASE("what is read from events becomes one reference for each parameter") {
  const Compiled compiled(R"(EVENT E {
    MATCH ALL (ticks AS x OR news AS x) SEQ ticks AS r { ?c :ticker x.symbol ; :staff ?n FILTER (NOW() > x.time) } TIMES 2
    WITHIN 1m HAVING (LAST(r.price) > r.price + x.price)
    SELECT COUNT(r) AS n, SUM(r.volume) AS sum, FIRST(r.price) AS first, MAX(?n) AS most, NOW() AS now })");
  const ComplexEvent& event = compiled.event();
  CHECK(origins_of(event, "x.time", Kind::kAttribute) == "0.0 1.2");
  CHECK(origins_of(event, "x.price", Kind::kAttribute) == "0.2");
  CHECK(origins_of(event, "r.price", Kind::kAttribute) == "2.2");
  CHECK(origins_of(event, "NOW(r)", Kind::kTime) == "2");
  CHECK(origins_of(event, "COUNT(r)", Kind::kCount) == "2");
  CHECK(origins_of(event, "SUM(r.volume)", Kind::kSum) == "2.3");
  CHECK(origins_of(event, "FIRST(r.price)", Kind::kFirst) == "2.2");
  CHECK(origins_of(event, "MAX(?n)", Kind::kVariableMax).empty());
  CHECK(origins_of(event, "NOW()", Kind::kMatchTime).empty());
  CHECK(std::ranges::find(event.references, Kind::kVariableMax, &Reference::kind)->variable ==
        slot_of(event, "n"));
  CHECK(event.references.size() == 10);
  CHECK(std::ranges::count(event.variables, Role::kParameter, &sparql::Variable::role) == 10);
}

TEST_CASE("the first repetition skips a test of PREV, or takes its fallback") {
  Compiled compiled(R"(EVENT E { MATCH ticks AS a {
    FILTER (a.price > 1 && a.price > PREV(a.price)) FILTER (a.price > PREV(a.price, 5)) }+ WITHIN 1m LONGEST })");
  const ComplexEvent& event = compiled.event();
  const auto holds = [&](std::size_t filter, double price, std::optional<double> previous) {
    std::vector<Value> row(event.variables.size());
    row[slot_of(event, "a.price")] = Value::real(price);
    row[slot_of(event, "HAS_PREV(a)")] = Value::boolean(previous.has_value());
    if (previous) row[slot_of(event, "PREV(a.price)")] = Value::real(*previous);
    return evaluated(compiled, event.steps[0].block.filters.at(filter), row) == Value::boolean(true);
  };
  CHECK(holds(0, 2, {}));
  CHECK_FALSE(holds(0, 1, {}));
  CHECK(holds(0, 3, 2));
  CHECK_FALSE(holds(0, 2, 3));
  CHECK(holds(1, 6, {}));
  CHECK_FALSE(holds(1, 4, {}));
  CHECK(holds(1, 4, 3));
}

TEST_CASE("IF joins its blocks to those of the steps, and no hidden variable is shared") {
  const Compiled compiled(R"(EVENT E { MATCH ticks AS x { ?c :a/:b 1 } OR news AS x
    IF { EVENT x { ?c :p [ :q x.symbol ] FILTER (?c != :z) } } })");
  const ComplexEvent& event = compiled.event();
  CHECK(event.steps[0].block.body.triples.size() == 4);
  CHECK(event.steps[1].block.body.triples.size() == 2);
  CHECK(event.steps[1].block.filters.size() == 1);
  CHECK(sparql::common(sparql::mentioned(event.steps[0].block.body),
                       sparql::mentioned(event.steps[1].block.body)) ==
        sparql::Slots{slot_of(event, "c"), slot_of(event, "x.symbol")});
  CHECK(event.variables.size() == 5);
}

TEST_CASE("without SELECT, each positive alias is an object") {
  const Compiled compiled(
      "EVENT E { MATCH (ticks AS x OR news AS x) SEQ NOT news SEQ ticks AS r TIMES 2 WITHIN 1m }");
  const ComplexEvent& event = compiled.event();
  REQUIRE(event.result.columns.size() == 2);
  CHECK(event.result.columns[0].shape == Shape::kObject);
  CHECK(event.result.columns[1].shape == Shape::kObjects);
  CHECK(event.result.columns[0].fields ==
        std::vector<std::string>{"time", "symbol", "price", "volume", "company", "title"});
  CHECK(event.columns[0].objects.at(1).attributes ==
        std::vector<std::optional<std::size_t>>{2, 1, {}, {}, {}, 0});
}

TEST_CASE("events are sources for later statements") {
  const Compiled compiled(R"(
    EVENT Unread { MATCH ticks SELECT 1 AS one }
    EVENT Pair { MATCH news { ?c :in ?land ; :sector ?s } SELECT ?land AS lands, ?s, 1 AS one FOR EACH ?s }
    EVENT Metal = Pair AS p { FILTER (p.s = :Metal) }
    EVENT Single = Metal { FILTER (Metal.one = 1) }
    EVENT E { MATCH Single SEQ Pair WITHIN 3 EVENTS })");
  const Program& program = compiled.program();
  CHECK_FALSE(program.producers[0].stream);
  const ComplexEvent& pair = program.complex_events[1];
  CHECK(pair.result.columns[0].shape == Shape::kArray);
  CHECK(pair.columns[0].variable == slot_of(pair, "land"));
  CHECK(pair.for_each == std::vector{slot_of(pair, "s")});
  REQUIRE(program.streams.size() == 3);
  CHECK(program.producers[1].stream == 2);
  CHECK(program.streams[2].producer == 1);
  CHECK(compiled.event().result.columns[0].fields == std::vector<std::string>{"time", "start", "s", "one"});
  CHECK(program.logical_events[1].step.source.logical_event == 0);
  CHECK(compiled.event().steps[0].source.stream == 2);
  CHECK(compiled.event().steps[0].source.logical_event == 1);
  CHECK(compiled.event().window.value().counts_events);
}

TEST_CASE("a param stands for a literal, a count or a duration") {
  const std::string text =
      R"(PARAM n = 2  PARAM span = 1m  PARAM limit = 1  PARAM name = "A"  PARAM kind = :Bank
    PARAM on = true  PARAM dump = "kb.ttl"  KNOWLEDGE $dump
    EVENT E { MATCH ticks TIMES $n WITHIN $span SELECT $limit AS a, $name AS b, $kind AS c, $on AS d })";
  CHECK(Compiled(text).event().steps[0].most == 2);

  Compiled given(
      text,
      {{{"n", "3"}, {"span", "5 sec"}, {"limit", "1.5"}, {"name", "7"}, {"kind", ":Mine"}, {"on", "false"}}});
  const ComplexEvent& event = given.event();
  CHECK(event.steps[0].most == 3);
  CHECK(event.window.value().length == 5 * kSecond);
  CHECK(event.columns[0].expression.constant == Value::decimal({15, 1}));
  CHECK(event.columns[1].expression.constant == given.terms.string("7"));
  CHECK(event.columns[2].expression.constant == given.terms.iri("http://example.org/Mine"));
  CHECK(event.columns[3].expression.constant == Value::boolean(false));

  CHECK_THROWS_WITH(Compiled(text, {{{"limt", "2"}}}), Catch::Contains("did you mean 'limit'?"));
  CHECK_THROWS_WITH(Compiled(text, {{{"limit", "high"}}}), Catch::Contains("needs a number"));
  CHECK_THROWS_WITH(Compiled(text, {{{"span", "5"}}}), Catch::Contains("needs a duration"));
  CHECK_THROWS_AS(Compiled(text, {{{"on", "maybe"}}}), model::UsageError);
}

TEST_CASE("knowledge is found beside the program") {
  const Compiled compiled(
      R"(KNOWLEDGE "kb.ttl"  KNOWLEDGE far "https://example.org/sparql" REFRESH 1h  KNOWLEDGE "/kb"
                             EVENT E { MATCH ticks { SERVICE far { ?s :p 1 } SERVICE given { ?s :q 1 } } })",
      {.knowledge_names = {"given"}});
  const std::vector<KnowledgeSource>& sources = compiled.program().knowledge;
  CHECK(sources.at(0).location == "rules/kb.ttl");
  CHECK(sources.at(1).name == "far");
  CHECK(sources[1].location == "https://example.org/sparql");
  CHECK(sources[1].refresh == model::kHour);
  CHECK(sources.at(2).location == "/kb");
}

}  // namespace
}  // namespace semcep::patterns
