#include <catch2/catch.hpp>

#include "model/lexical.h"
#include "model/table.h"
#include "model/term_table.h"
#include "model/vocabulary.h"

using namespace semcep::model;

TEST_CASE("a canonical literal is inline, and any other spelling is a term of its own") {
  TermTable terms;
  CHECK(terms.literal("42", xsd::kInteger) == Value::integer(42));
  CHECK(terms.literal("-0.05", xsd::kDecimal) == Value::decimal({-50, 3}));
  CHECK(terms.literal("1.5E20", xsd::kDouble) == Value::real(1.5e20));
  CHECK(terms.literal("x", xsd::kString) == terms.string("x"));
  CHECK(terms.tagged("x", "EN") == terms.tagged("x", "en"));

  const Value padded = terms.literal("042", xsd::kInteger);
  CHECK(padded != Value::integer(42));
  CHECK(terms.denoted(padded) == Value::integer(42));
  CHECK(terms.to_ntriples(padded) == "\"042\"^^<http://www.w3.org/2001/XMLSchema#integer>");
}

TEST_CASE("malformed and out-of-range literals denote nothing") {
  CHECK_FALSE(literal_value("1.5", xsd::kInteger).is_bound());
  CHECK_FALSE(literal_value("+-1", xsd::kInteger).is_bound());
  CHECK_FALSE(literal_value("300", "http://www.w3.org/2001/XMLSchema#byte").is_bound());
  CHECK_FALSE(literal_value("1e3", xsd::kDecimal).is_bound());
  CHECK_FALSE(literal_value("inf", xsd::kDouble).is_bound());
  CHECK(literal_value("100000000000000000000", xsd::kInteger) == Value::real(1e20));
}

TEST_CASE("reclaiming frees only the terms that are neither live nor pinned") {
  TermTable terms;
  const Value constant = terms.iri("urn:constant");
  terms.pin_all();
  const Value kept = terms.string("kept");
  for (int i = 0; i < 1000; ++i) terms.string(std::to_string(i));

  LiveTerms live;
  live.keep(kept);
  terms.reclaim(live);

  CHECK(terms.size() == 2);
  CHECK(terms.string("kept") == kept);
  CHECK(terms.text(constant) == "urn:constant");
  CHECK(terms.string("new").id() == 2);
}

TEST_CASE("removing duplicates keeps the first of equal rows") {
  const int rows = GENERATE(6, 600);
  Table table(1);
  for (int i = 0; i < rows; ++i) table.add_row()[0] = Value::integer(i / 2);
  table.remove_duplicates();
  REQUIRE(table.size() == static_cast<std::size_t>(rows / 2));
  for (int i = 0; i < rows / 2; ++i) CHECK(table[i][0] == Value::integer(i));
}
