#include "model/state.h"

#include <cmath>

#include <catch2/catch.hpp>

#include "model/diagnostic.h"

namespace semcep::model {
namespace {

std::vector<Value> one_of_each(TermTable& terms) {
  return {Value::boolean(false),
          Value::boolean(true),
          Value::integer(INT64_MIN),
          Value::decimal({-1234, 3}),
          Value::real(-0.0),
          Value::real(NAN),
          Value::date_time(-kSecond),
          Value::duration(kDay),
          terms.string(std::string_view("a\0b", 3)),
          terms.iri("x:a"),
          terms.blank("b"),
          terms.tagged("Haus", "de"),
          terms.literal("042", "http://www.w3.org/2001/XMLSchema#int"),
          terms.iri("x:a"),
          {}};
}

TEST_CASE("values are the same terms in a table with other ids") {
  TermTable here;
  StateWriter out(&here);
  out.values(one_of_each(here));
  const std::string bytes = out.take();

  TermTable there;
  there.string("moves all ids");
  StateReader in(bytes, &there);
  CHECK(in.values() == one_of_each(there));
  CHECK(in.at_end());
  for (std::size_t size = 0; size < bytes.size(); ++size)
    CHECK_THROWS_AS(StateReader(std::string_view(bytes).substr(0, size), &there).values(), DataError);
}

TEST_CASE("a table keeps its shape") {
  const Table table = GENERATE(Table(0, 0), Table(0, 1), Table(3, 0), Table(2, 2));
  StateWriter out;
  out.table(table);
  CHECK(StateReader(out.take()).table() == table);
}

TEST_CASE("events are read by the names of their attributes") {
  using enum AttributeType;
  const Value one = Value::integer(1);
  const Value two = Value::integer(2);
  StateWriter out;
  out.events({{5, 6}, {{one, one}, {one, two}}, {10, 11}}, 1, {"s", {{"a", kInteger}, {"b", kInteger}}});
  const EventBatch read =
      StateReader(out.take()).events({"s", {{"b", kInteger}, {"a", kInteger}, {"c", kInteger}}});
  CHECK(read.times == std::vector<Time>{6});
  CHECK(read.lines == std::vector<std::uint64_t>{11});
  CHECK(read.columns == std::vector<std::vector<Value>>{{two}, {one}, {Value()}});
}

TEST_CASE("an attribute that has a new type is read from the spelling of its old value") {
  using enum AttributeType;
  TermTable terms;
  const auto retyped = [&](Value value, AttributeType from, AttributeType to) {
    StateWriter out(&terms);
    out.events({{5}, {{value}}, {1}}, 0, {"s", {{"a", from}}});
    return StateReader(out.take(), &terms).events({"s", {{"a", to}}}).columns[0][0];
  };
  CHECK(retyped(Value::integer(7), kInteger, kDouble) == Value::real(7));
  CHECK(retyped(Value::integer(7), kInteger, kString) == terms.string("7"));
  CHECK(retyped(Value::real(7), kDouble, kInteger) == Value::integer(7));
  CHECK(retyped(Value::real(7.5), kDouble, kDecimal) == Value::decimal({75, 1}));
  CHECK(retyped(terms.string("true"), kString, kBoolean) == Value::boolean(true));
  CHECK(retyped(terms.string("urn:a"), kString, kIri) == terms.iri("urn:a"));
  CHECK(retyped(terms.iri("urn:a"), kIri, kString) == terms.string("urn:a"));

  CHECK(retyped(Value::real(7.5), kDouble, kInteger) == Value());
  CHECK(retyped(terms.string("a b"), kString, kIri) == Value());
  CHECK(retyped(terms.string("99999999999999999999"), kString, kInteger) == Value());
  CHECK(retyped(Value(), kInteger, kString) == Value());
}

}  // namespace
}  // namespace semcep::model
