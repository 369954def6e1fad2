#include <catch2/catch.hpp>

#include "sparql/accumulator.h"
#include "sparql/compiled_expression.h"
#include "sparql/operators.h"
#include "tests/sparql/world.h"

namespace semcep::tests {
namespace {

using model::Value;
using sparql::Aggregate;
using sparql::Function;

// Each expression gives exactly the term beside it. UNDEF is an error.
void check(std::initializer_list<std::pair<std::string, std::string>> cases) {
  World world;
  const auto spelled = [&](Value value) {
    return value.is_bound() ? world.terms.to_ntriples(value) : "UNDEF";
  };
  for (const auto& [text, expected] : cases) {
    INFO(text);
    sparql::Variables variables;
    const sparql::CompiledExpression compiled(world.expression(text, variables), world.terms);
    CHECK(spelled(compiled.evaluate(std::vector<Value>(variables.size()))) == spelled(world.term(expected)));
  }
}

TEST_CASE("errors pass through logic as SPARQL says") {
  check({{"?u || true", "true"},
         {"?u || false", "UNDEF"},
         {"false && ?u", "false"},
         {"?u && true && 1", "UNDEF"},
         {"!?u", "UNDEF"},
         {"IF(?u, 1, 2)", "UNDEF"},
         {"IF('', 1/0, 2)", "2"},
         {"COALESCE(?u, 1/0, 3)", "3"},
         {"2 IN (1/0, 2.0)", "true"},
         {"2 IN (1/0, 3)", "UNDEF"},
         {"?u NOT IN ()", "true"},
         {"1 = 'a'", "UNDEF"},
         {":a != 'a'", "true"},
         {":a < :b", "UNDEF"},
         {"!'x'^^xsd:integer", "true"},
         {":unknown(1)", "UNDEF"}});
}

TEST_CASE("integers and decimals are exact, also beyond 64 bits") {
  check({{"0.1 + 0.2", "0.3"},
         {"7 / 2", "3.5"},
         {"6 / 2", "3.0"},
         {"2 / 3", "0.666666666666666667"},
         {"-200 / 3", "-66.66666666666666667"},
         {"1 / 0.000000000000000001", "1000000000000000000.0"},
         {"1.0 / 0", "UNDEF"},
         {"9223372036854775807 + 1", "9223372036854775808"},
         {"9223372036854775808 - 1", "9223372036854775807"},
         {"-(-9223372036854775808)", "9223372036854775808"},
         {"4294967296 * 4294967296", "18446744073709551616"},
         {"100000000000000000001 > 100000000000000000000", "true"},
         {"9007199254740993 = 9007199254740992.0", "false"},
         {"100000000000000000001 / 2", "50000000000000000000.5"},
         {"FLOOR(-100000000000000000000.5)", "-100000000000000000001.0"},
         {"ROUND(-2.5)", "-2.0"},
         {"ROUND(2.5)", "3.0"},
         {"CEIL(-0.5)", "0.0"},
         {"'042'^^xsd:int + 0", "42"}});
}

TEST_CASE("quoted triples are made, taken apart and compared") {
  check({{"SUBJECT(TRIPLE(:s, :p, 1))", ":s"},
         {"PREDICATE(TRIPLE(:s, :p, 1))", ":p"},
         {"OBJECT(SUBJECT(TRIPLE(TRIPLE(:s, :p, 1), :q, 2)))", "1"},
         {"SUBJECT(:s)", "UNDEF"},
         {"TRIPLE(1, :p, 1)", "UNDEF"},
         {"isTRIPLE(TRIPLE(:s, :p, 1)) && !isTRIPLE(:s)", "true"},
         {"isLITERAL(TRIPLE(:s, :p, 1))", "false"},
         {"STR(TRIPLE(:s, :p, 1))", "UNDEF"},
         {"xsd:string(TRIPLE(:s, :p, 1))", "UNDEF"},
         {"TRIPLE(:s, :p, 1) = TRIPLE(:s, :p, 1.0)", "true"},
         {"sameTerm(TRIPLE(:s, :p, 1), TRIPLE(:s, :p, 1.0))", "false"},
         {"TRIPLE(:s, :p, 1) != TRIPLE(:t, :p, 1)", "true"},
         {"TRIPLE(:s, :p, 1) = :s", "false"},
         {"TRIPLE(:s, :p, 9) < TRIPLE(:s, :p, 10)", "true"},
         {"TRIPLE(:s, :p, 1) < TRIPLE(:t, :p, 1)", "UNDEF"}});
}

TEST_CASE("quoted triples sort last, by their parts, and hash by value") {
  World world;
  const auto triple = [&](Value object) {
    return world.terms.triple(world.term(":s"), world.term(":p"), object);
  };
  CHECK(std::is_lt(sparql::order(world.term("'z'"), triple(Value::integer(9)), world.terms)));
  CHECK(std::is_lt(sparql::order(triple(Value::integer(9)), triple(Value::integer(10)), world.terms)));
  CHECK(sparql::hash_by_value(triple(Value::integer(1)), world.terms) ==
        sparql::hash_by_value(triple(Value::real(1)), world.terms));
}

TEST_CASE("floats and doubles follow IEEE 754") {
  check({{"1 / 0e0", "'INF'^^xsd:double"},
         {"0e0/0 = 0e0/0", "false"},
         {"0e0/0 != 0e0/0", "true"},
         {"'NaN'^^xsd:float >= 1", "false"},
         {"'1.3'^^xsd:float = 1.3", "true"},
         {"'1.3'^^xsd:float * 2", "'2.6'^^xsd:float"},
         {"ROUND(0.49999999999999994e0)", "'0'^^xsd:double"},
         {"math:pow(2, 10)", "'1024'^^xsd:double"},
         {"math:sqrt(-1)", "'NaN'^^xsd:double"},
         {"math:log('e')", "UNDEF"},
         {"math:cos(math:pi())", "'-1'^^xsd:double"}});
}

TEST_CASE("times, dates and durations") {
  check({{"'2020-03-01T00:00:00Z'^^xsd:dateTime - '2020-02-28T23:00:00-01:00'^^xsd:dateTime",
          "'P1D'^^xsd:dayTimeDuration"},
         {"'2020-01-01T00:00:00+02:00'^^xsd:dateTime - 90s", "'2019-12-31T23:58:30+02:00'^^xsd:dateTime"},
         {"'2262-01-01T00:00:00Z'^^xsd:dateTime + 365d", "'2263-01-01T00:00:00Z'^^xsd:dateTime"},
         {"1d + '1600-02-28'^^xsd:date", "'1600-02-29'^^xsd:date"},
         {"YEAR('1700-02-29'^^xsd:date)", "UNDEF"},
         {"'1602-03-20T00:00:00Z'^^xsd:dateTime < '2000-01-01T00:00:00Z'^^xsd:dateTime", "true"},
         {"DAY('2021-02-28T24:00:00'^^xsd:dateTime)", "1"},
         {"YEAR('-0044'^^xsd:gYear)", "-44"},
         {"SECONDS('1969-12-31T23:59:58.5Z'^^xsd:dateTime)", "58.5"},
         {"YEAR(''^^xsd:date)", "UNDEF"},
         {"ABS(1m - 1h) = 59m", "true"},
         {"1.5 * 2m = 3m", "true"},
         {"1h / 40m", "1.5"},
         {"1h / 0", "UNDEF"},
         {"1h > 1", "UNDEF"},
         {"100000d + 100000d", "UNDEF"}});
}

TEST_CASE("strings count characters, not bytes") {
  check({{"UCASE('straße é ж'@de)", "'STRASSE É Ж'@de"},
         {"LCASE('ÀB😀')", "'àb😀'"},
         {"STRLEN('é😀')", "2"},
         {"SUBSTR('é😀cd', 0, 3)", "'é😀'"},
         {"SUBSTR('abc', 2, -1)", "''"},
         {"CONTAINS('a'@en, 'a'@de)", "UNDEF"},
         {"STRLANG('a', 'not a tag')", "UNDEF"},
         {"REGEX('aB', 'a b', 'xi')", "true"},
         {"REGEX('a', CONCAT('('))", "UNDEF"},
         {"REPLACE('abab', '(a)(x)?', '[$1$2\\\\$$12]')", "'[a$a2]b[a$a2]b'"},
         {"REPLACE('aa', '^a', 'b')", "'ba'"},
         {"REPLACE('a', CONCAT('x*'), 'b')", "UNDEF"},
         {"REPLACE('a', 'a', '$')", "UNDEF"},
         {"REPLACE('a.', '.', '$', 'q')", "'a$'"}});
  CHECK(sparql::regex_problem("a+", "i").empty());
  CHECK_THAT(sparql::regex_problem("(a)\\1", ""), Catch::Contains("\\1"));
  CHECK_THAT(sparql::regex_problem("a", "g"), Catch::Contains("'g'"));
}

TEST_CASE("casts") {
  check({{"xsd:integer(' 07 ')", "7"},
         {"xsd:integer('1.5')", "UNDEF"},
         {"xsd:integer(-1.9e0)", "-1"},
         {"xsd:integer(1e20)", "100000000000000000000"},
         {"xsd:decimal(0.1e0)", "0.1"},
         {"xsd:decimal(1/0e0)", "UNDEF"},
         {"xsd:byte(128)", "UNDEF"},
         {"xsd:boolean('0')", "false"},
         {"xsd:string(2.0)", "'2'"},
         {"xsd:date('2020-01-02T23:00:00-05:00'^^xsd:dateTime)", "'2020-01-02-05:00'^^xsd:date"},
         {"xsd:double(:a)", "UNDEF"}});
}

TEST_CASE("a regular expression may differ from row to row") {
  World world;
  sparql::Variables variables;
  const sparql::CompiledExpression compiled(world.expression("REGEX('abc', ?pattern)", variables),
                                            world.terms);
  for (const auto& [pattern, truth] : {std::pair("^a", true), {"^b", false}, {"(", false}, {"c$", true}})
    CHECK(compiled.holds(std::array{world.terms.string(pattern)}) == truth);
}

std::vector<Value> assorted_terms(World& world) {
  std::vector<Value> values{world.terms.blank("b")};
  for (const char* text : {"UNDEF",
                           ":a",
                           ":b",
                           "''",
                           "'a'",
                           "'a'@en",
                           "'a'^^:t",
                           "true",
                           "'1'^^xsd:boolean",
                           "false",
                           "0",
                           "'-0'^^xsd:double",
                           "1",
                           "01",
                           "1.0",
                           "1e0",
                           "'1'^^xsd:float",
                           "0.1",
                           "'0.1'^^xsd:float",
                           "'0.1'^^xsd:double",
                           "-3",
                           "9007199254740993",
                           "9007199254740992.0",
                           "'9.007199254740992E15'^^xsd:double",
                           "9223372036854775807",
                           "-9223372036854775808",
                           "9223372036854775808",
                           "9223372036854775809",
                           "'NaN'^^xsd:double",
                           "'INF'^^xsd:double",
                           "'x'^^xsd:integer",
                           "'2020-01-01T00:00:00Z'^^xsd:dateTime",
                           "'2020-01-01T01:00:00+01:00'^^xsd:dateTime",
                           "'1700-01-01T00:00:00Z'^^xsd:dateTime",
                           "'1600-01-01T00:00:00Z'^^xsd:dateTime",
                           "'1600-01-01T00:00:00'^^xsd:dateTime",
                           "'2020-01-01'^^xsd:date",
                           "'2020-01-01Z'^^xsd:date",
                           "'PT1M'^^xsd:dayTimeDuration",
                           "'PT60S'^^xsd:dayTimeDuration",
                           "'P100000D'^^xsd:dayTimeDuration"}) {
    values.push_back(world.term(text));
  }
  return values;
}

TEST_CASE("the order is total, and agrees with < and with the hash") {
  World world;
  const std::vector<Value> values = assorted_terms(world);
  const auto before = [&](Value left, Value right) {
    return std::is_lt(sparql::order(left, right, world.terms));
  };
  for (const Value a : values) {
    for (const Value b : values) {
      INFO(world.terms.lexical_form(a) << " and " << world.terms.lexical_form(b));
      REQUIRE((a == b ? !before(a, b) : before(a, b) != before(b, a)));
      REQUIRE(std::ranges::none_of(values,
                                   [&](Value c) { return before(a, b) && before(b, c) && !before(a, c); }));
      if (sparql::compare(Function::kLess, a, b, world.terms).as_boolean()) REQUIRE(before(a, b));
      if (sparql::compare(Function::kEqual, a, b, world.terms).as_boolean())
        REQUIRE(sparql::hash_by_value(a, world.terms) == sparql::hash_by_value(b, world.terms));
    }
  }
}

// The same value in a spelling that is not inline, which no fast path takes.
Value respelled(Value value, model::TermTable& terms) {
  std::string text = terms.lexical_form(value);
  if (value.kind() == model::Kind::kDateTime) {
    text.insert(text.size() - 1, ".0");
  } else if (value.kind() == model::Kind::kDuration) {
    text.insert(text.find_first_of("0123456789"), "0");
  } else if (value.is_number() && text != "NaN") {
    text.insert(text[0] == '-' ? 1 : 0, text[0] == '-' ? "0" : "+");
  } else {
    return value;
  }
  return terms.literal(text, terms.datatype(value));
}

TEST_CASE("the inline operators agree with the general ones") {
  World world;
  const std::vector<Value> values = assorted_terms(world);
  for (const std::string op : {"=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/"}) {
    sparql::Variables variables;
    const sparql::CompiledExpression compiled(world.expression("?a " + op + " ?b", variables), world.terms);
    for (const Value a : values) {
      for (const Value b : values) {
        INFO(world.terms.lexical_form(a) << " " << op << " " << world.terms.lexical_form(b));
        REQUIRE(compiled.evaluate(std::array{a, b}) ==
                compiled.evaluate(std::array{respelled(a, world.terms), respelled(b, world.terms)}));
      }
    }
  }
}

TEST_CASE("accumulators") {
  World world;
  const auto gives = [&](Aggregate aggregate, std::initializer_list<const char*> texts,
                         const char* expected) {
    sparql::Accumulator accumulator(aggregate, world.terms);
    accumulator.add(world.term(":forgotten"));
    accumulator.reset();
    for (const char* text : texts) accumulator.add(world.term(text));
    return accumulator.result() == world.term(expected);
  };
  CHECK(gives(Aggregate::kCount, {"1", "UNDEF", ":a"}, "2"));
  CHECK(gives(Aggregate::kSum, {}, "0"));
  CHECK(gives(Aggregate::kSum, {"1", "2.5"}, "3.5"));
  CHECK(gives(Aggregate::kSum, {"1", "UNDEF", "2"}, "UNDEF"));
  CHECK(gives(Aggregate::kAvg, {"1", "2"}, "1.5"));
  CHECK(gives(Aggregate::kAvg, {"'PT1M'^^xsd:dayTimeDuration", "'PT3M'^^xsd:dayTimeDuration"},
              "'PT2M'^^xsd:dayTimeDuration"));
  CHECK(gives(Aggregate::kMin, {"10", "UNDEF", "9.5"}, "9.5"));
  CHECK(gives(Aggregate::kMax, {"10", "UNDEF", "9.5"}, "10"));
  CHECK(gives(Aggregate::kMax, {}, "UNDEF"));
  CHECK(gives(Aggregate::kFirst, {"2", "1"}, "2"));
  CHECK(gives(Aggregate::kLast, {"2", "1"}, "1"));
  CHECK(gives(Aggregate::kGroupConcat, {"'b'@en", "1"}, "'b 1'"));
  CHECK(gives(Aggregate::kGroupConcat, {"UNDEF", "1"}, "UNDEF"));
}

}  // namespace
}  // namespace semcep::tests
