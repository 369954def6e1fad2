#include <sstream>

#include <catch2/catch.hpp>

#include "sparql/results.h"
#include "tests/sparql/world.h"

namespace semcep::tests {
namespace {

struct Claims : World {
  Claims() {
    add(dataset.graph(),
        ":a :knows :b {| :by :c ; :weight 2 |} . << :d :knows :d >> :by :e . :f :by :g . "
        ":h :doubts << << :a :age 7 >> :by :c >> .");
  }

  std::string written(const std::string& text, sparql::ResultFormat format) {
    std::ostringstream out;
    sparql::write_results(sparql::evaluate(query(text), dataset, terms), format, terms, out);
    return out.str();
  }
};

TEST_CASE("quoted patterns match quoted triples, which are not asserted") {
  Claims world;
  for (const auto& [text, answer] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT * { ?s :knows ?o }", ":a :b"},
           {"SELECT * { << :a :knows :b >> :weight ?w }", "2"},
           {"SELECT * { << ?s :knows ?o >> :by ?w } ORDER BY ?s", ":a :b :c | :d :d :e"},
           {"SELECT * { <<?s ?p ?s>> :by ?w }", ":d :knows :e"},
           {"SELECT * { ?s :knows ?o {| :by ?w ; :weight ?n |} }", ":a :b :c 2"},
           {"SELECT ?n { :h :doubts << << ?s :age ?n >> :by [] >> . ?s :knows [] }", "7"},
           {"SELECT ?w { << _:s :knows [] >> :by ?w . _:s :knows :b }", ":c"},
           {"SELECT ?s { VALUES ?s { :a :d } FILTER NOT EXISTS { << ?s ?p :b >> :by ?w } }", ":d"},
           {"SELECT ?w { VALUES ?t { << :d :knows :d >> } ?t :by ?w }", ":e"},
           {"SELECT ?w { ?s :knows ?o BIND (<< ?s :knows ?o >> AS ?t) ?t :by ?w }", ":c"},
           {"CONSTRUCT { << ?s :p :o >> :q :K . << << ?s :p ?o >> :p :o >> a :L } { ?s :knows ?o } GROUP BY "
            "?s",
            "<< <x:a> <x:p> <x:o> >> :q :K"},
           {"SELECT * { << 1 :knows :b >> :by ?w }", ""},
           {"CONSTRUCT { << << ?o a ?s >> :p 1 >> :by :z . << ?none a ?s >> :by :z } { ?s :knows ?o }",
            "<< << <x:b> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <x:a> >> <x:p> "
            "\"1\"^^<http://www.w3.org/2001/XMLSchema#integer> >> :by :z"},
       }) {
    INFO(text);
    CHECK(world.answer(text) == answer);
  }
}

TEST_CASE(
    "a template's blank node is one node inside and outside a quoted triple, and new for each solution") {
  World world;
  const sparql::Query query =
      world.query("CONSTRUCT { _:n :p ?o {| :by << << _:n :q [] >> :r 1 >> |} } { VALUES ?o { 1 2 } }");
  const model::Table triples = sparql::evaluate(query, world.dataset, world.terms).rows;
  REQUIRE(triples.size() == 4);
  for (const std::size_t first : {0, 2}) {
    const auto asserted = triples[first];
    CHECK(asserted[0].kind() == model::Kind::kBlank);
    CHECK(triples[first + 1][0] == world.terms.triple(asserted[0], asserted[1], asserted[2]));
    const auto inner = world.terms.parts(world.terms.parts(triples[first + 1][2])[0]);
    CHECK(inner[0] == asserted[0]);
    CHECK(inner[2].kind() == model::Kind::kBlank);
    CHECK(inner[2] != asserted[0]);
  }
  CHECK(triples[0][0] != triples[2][0]);
}

TEST_CASE("an attribute in a quoted pattern is compared, and no wildcard") {
  Claims world;
  model::Table keys(2);
  keys.add_row()[0] = world.term(":d");
  keys.add_row();
  const auto answers =
      sparql::evaluate(world.lookup("{ << e.k :knows ?o >> :by ?w }"), keys, world.dataset, world.terms);
  CHECK(world.text(answers[0]) == ":d :e");
  CHECK(world.text(answers[1]).empty());
}

TEST_CASE("results spell quoted triples as their format does") {
  Claims world;
  const std::string text = "SELECT (<< :s :p 'o'@en >> AS ?t) {}";
  CHECK_THAT(world.written(text, sparql::ResultFormat::kJson),
             Catch::Contains(R"({"t":{"type":"triple","value":{"subject":{"type":"uri","value":"x:s"},)"
                             R"("predicate":{"type":"uri","value":"x:p"},)"
                             R"("object":{"type":"literal","value":"o","xml:lang":"en"}}}})"));
  CHECK_THAT(world.written(text, sparql::ResultFormat::kXml),
             Catch::Contains("<triple><subject><uri>x:s</uri></subject><predicate><uri>x:p</uri></predicate>"
                             R"(<object><literal xml:lang="en">o</literal></object></triple>)"));
  CHECK(world.written(text, sparql::ResultFormat::kTsv) == "?t\n<< <x:s> <x:p> \"o\"@en >>\n");
}

TEST_CASE("what cannot be quoted is refused with the reason") {
  World world;
  std::string deep = ":s";
  for (int level = 0; level < 65; ++level) deep.insert(0, "<< ").append(" :p :o >>");
  for (const auto& [text, reason] : std::vector<std::pair<std::string, std::string>>{
           {"ASK { " + deep + " :p :o }", "more than 64 quoted triples"},
           {"ASK { ?s :p/:q ?o {| :by ?w |} }", "a path cannot be annotated"},
           {"ASK { FILTER (<< [] :p :o >>) }", "cannot hold a blank node"},
           {"ASK { VALUES ?t { << ?s :p :o >> } }", "cannot hold a variable"},
       }) {
    INFO(text);
    CHECK_THROWS_WITH(world.query(text), Catch::Contains(reason));
  }
}

}  // namespace
}  // namespace semcep::tests
