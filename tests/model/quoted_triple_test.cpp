#include "model/quoted_triple.h"

#include <random>

#include <catch2/catch.hpp>

#include "model/diagnostic.h"
#include "model/state.h"
#include "model/term_table.h"

using namespace semcep::model;

namespace {

std::string awkward_text(std::mt19937& random) {
  constexpr auto kPieces = std::to_array<std::string_view>(
      {" ", "\"", "\\", "<< ", ">>", "\n", "\x01", "é", "_:", "@", "^^", "u0041"});
  std::string text;
  for (auto left = random() % 4; left > 0; --left) text += kPieces[random() % kPieces.size()];
  return text;
}

Value random_triple(std::mt19937& random, TermTable& terms, int depth) {
  const auto term = [&](unsigned kinds) {
    const std::string text = awkward_text(random);
    switch (random() % kinds) {
      case 0: return terms.iri(text);
      case 1: return terms.blank(text);
      case 2: return depth > 0 ? random_triple(random, terms, depth - 1) : terms.iri(text);
      case 3: return terms.string(text);
      case 4: return terms.tagged(text, "en-GB");
      case 5: return terms.literal(text, "urn:" + text);
      default: return Value::integer(7);
    }
  };
  const std::array parts{term(3), term(1), term(7)};
  const Value triple = terms.triple(parts[0], parts[1], parts[2]);
  REQUIRE(terms.parts(triple) == parts);
  return triple;
}

}  // namespace

TEST_CASE("a quoted triple is one term, made only of what RDF-star allows") {
  TermTable terms;
  const Value p = terms.iri("urn:p");
  const Value inner = terms.triple(terms.blank("b"), p, terms.tagged("a b", "EN"));
  CHECK(inner == terms.triple(terms.blank("b"), p, terms.tagged("a b", "en")));
  CHECK_FALSE(inner.is_literal());
  CHECK(terms.to_ntriples(terms.triple(inner, p, p)) ==
        R"(<< << _:b <urn:p> "a b"@en >> <urn:p> <urn:p> >>)");
  CHECK_FALSE(terms.triple(terms.string("s"), p, p).is_bound());
  CHECK_FALSE(terms.triple(p, terms.blank("b"), p).is_bound());
  CHECK_FALSE(terms.triple(p, p, {}).is_bound());
}

TEST_CASE("a quoted triple survives its text, saved state and a reclaim") {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    TermTable terms;
    const Value triple = random_triple(random, terms, 3);
    const std::string text = terms.to_ntriples(triple);
    const std::size_t used = terms.size();
    terms.triple(triple, terms.iri("urn:unused"), triple);
    LiveTerms live;
    live.keep(triple);
    terms.reclaim(live);
    REQUIRE(terms.size() == used);
    REQUIRE(terms.intern({TermType::kTriple, text}) == triple);

    StateWriter writer(&terms);
    writer.values(std::array{triple, triple});
    const std::string bytes = writer.take();
    TermTable other;
    for (const Value value : StateReader(bytes, &other).values()) REQUIRE(other.to_ntriples(value) == text);
    REQUIRE(other.size() == used);
    REQUIRE_THROWS_AS(QuotedParts(text.substr(0, random() % text.size())), DataError);
  }
}

TEST_CASE("a term holds a limited number of quoted triples") {
  TermTable terms;
  const Value p = terms.iri("urn:p");
  Value nest = p;
  for (std::size_t count = 0; count < kMaxQuotedTriples; ++count) nest = terms.triple(nest, p, p);
  REQUIRE(nest.is_bound());
  CHECK(terms.intern({TermType::kTriple, terms.text(nest)}) == nest);
  CHECK_FALSE(terms.triple(nest, p, p).is_bound());
  const TermView iri{TermType::kIri, "urn:p"};
  CHECK_THROWS_AS(
      terms.intern({TermType::kTriple, quoted_text({TermType::kTriple, terms.text(nest)}, iri, iri)}),
      DataError);
}
