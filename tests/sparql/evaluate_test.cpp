#include <catch2/catch.hpp>

#include "tests/sparql/world.h"

namespace semcep::tests {
namespace {

using model::Table;
using model::Value;

// Companies in a chain of ownership, and a key for each: its ticker and its number.
struct Market : World {
  static constexpr std::size_t kCompanies = 4096;
  Table keys{2};

  Market() {
    const auto company = [&](std::size_t number) { return terms.iri("x:c" + std::to_string(number)); };
    const std::array properties{term(":ticker"), term(":number"), term(":owner")};
    for (std::size_t i = 0; i < kCompanies; ++i) {
      const auto key = keys.add_row(
          std::array{terms.string("T" + std::to_string(i)), Value::integer(static_cast<std::int64_t>(i))});
      dataset.graph().add({company(i), properties[0], key[0]});
      dataset.graph().add({company(i), properties[1], key[1]});
      dataset.graph().add({company(i), properties[2], company(i + 1)});
    }
  }
};

TEST_CASE("a batch of keys costs a request for each part of the pattern, and rows in proportion") {
  struct Case {
    std::string block;
    std::size_t requests;
    std::string answer_for_seven;
  };
  Market market;
  const MemoryGraph& graph = market.dataset.graph();
  for (const auto& [block, requests, answer] : std::vector<Case>{
           {"{ ?c :owner ?o ; :ticker e.k }", 1, ":c7 :c8"},
           {"{ ?c :owner ?o OPTIONAL { ?o :number ?n } ?c :ticker e.k }", 3, ":c7 :c8 8"},
           {"{ ?c :ticker ?t FILTER (?t = e.k) }", 1, ":c7 'T7'"},
           {"{ ?c :number ?n FILTER (?n = e.l + 1.0) }", 1, ":c8 8"},
           {"{ OPTIONAL { ?c :ticker ?t FILTER (LCASE(?t) = LCASE(e.k)) } }", 1, ":c7 'T7'"},
           {"{ ?c :ticker ?t BIND (STR(?t) AS ?u) FILTER (?u = e.k) }", 1, ":c7 'T7' 'T7'"},
           {"{ ?c :ticker e.k MINUS { ?c :owner :c1 } FILTER EXISTS { ?c :number ?n } }", 3, ":c7"},
           {"{ ?c :ticker e.k { SELECT ?c (COUNT(*) AS ?n) { ?c ?p ?o } GROUP BY ?c } }", 2, ":c7 3"},
           {"{ SELECT ?o { ?c :ticker e.k ; ?p ?o } ORDER BY ?o LIMIT 1 }", 1, ":c8"},
           {"{ ?c :ticker e.k ; :owner+ :c4096 }", 3, ":c7"},
       }) {
    INFO(block);
    const std::size_t requests_before = graph.requests();
    const std::size_t rows_before = graph.rows();
    const auto answers = sparql::evaluate(market.lookup(block), market.keys, market.dataset, market.terms);
    CHECK(market.text(answers[7]) == answer);
    CHECK(graph.requests() - requests_before == requests);
    CHECK(graph.rows() - rows_before <= 4 * Market::kCompanies);
  }
}

TEST_CASE("a key that leaves an input unbound is no wildcard") {
  World world;
  world.add(world.dataset.graph(), ":a :p 1");
  const auto answer = [&](const std::string& block) {
    return world.text(sparql::evaluate(world.lookup(block), Table(2, 1), world.dataset, world.terms)[0]);
  };
  CHECK(answer("{ ?x :p e.k }").empty());
  CHECK(answer("{ e.k :p* ?x }").empty());
  CHECK(answer("{ ?x :p 1 OPTIONAL { ?y :p e.k } FILTER NOT EXISTS { ?x :p e.k } }") == ":a UNDEF");
}

TEST_CASE("answers do not depend on the order of triples or of ids") {
  for (const char* triples : {":a :p 3, 1e16, -1e16 . :b :p 2", ":b :p 2 . :a :p -1e16, 1e16, 3"}) {
    World world;
    world.add(world.dataset.graph(), triples);
    CHECK(world.answer("SELECT ?s ?o { ?s :p ?o } OFFSET 1 LIMIT 1") == ":a 3");
    CHECK(world.answer("SELECT (SAMPLE(?s) AS ?x) (SUM(?o) AS ?y) (GROUP_CONCAT(?o) AS ?z) { ?s :p ?o }") ==
          ":a 4 '-1e16 2 3 1e16'");
  }
}

TEST_CASE("equal numbers leave the order to the next key") {
  CHECK(World().answer("SELECT ?b { VALUES (?a ?b) { (1 'y') (1.0 'x') (1 'w') } } ORDER BY ?a ?b") ==
        "'w' | 'x' | 'y'");
}

TEST_CASE("SERVICE asks the source that it names") {
  World world;
  world.add(world.dataset.graph(), ":a :at :s");
  world.add(world.dataset.add_service(world.term(":s")).graph(), ":a :p 1");
  CHECK(world.answer("SELECT ?o { SERVICE ?source { ?x :p ?o } ?x :at ?source }") == "1");
  CHECK(world.answer("SELECT ?x ?o { ?x :at :s SERVICE SILENT :none { ?x :p ?o } }") == ":a UNDEF");
  CHECK_THROWS_WITH(world.answer("ASK { SERVICE :none {} }"),
                    Catch::Contains("SERVICE <x:none> names no knowledge source"));
  CHECK_THROWS_WITH(world.answer("ASK { SERVICE ?source {} }"), Catch::Contains("unbound"));
}

TEST_CASE("DESCRIBE follows blank nodes, also round a cycle") {
  World world;
  world.add(world.dataset.graph(), ":a :p :b, _:x . _:x :q _:x . :b :p 1");
  CHECK(sparql::evaluate(world.query("DESCRIBE :a"), world.dataset, world.terms).rows.size() == 3);
  CHECK(world.answer("DESCRIBE ?x { :a :p ?x FILTER isIRI(?x) }") == ":b :p 1");
}

}  // namespace
}  // namespace semcep::tests
