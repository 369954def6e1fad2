#include "kb/ontology.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "kb/knowledge.h"
#include "kb/store/load.h"
#include "model/vocabulary.h"
#include "sparql/parser.h"
#include "tests/support/files.h"

namespace semcep::kb {
namespace {

using Catch::Contains;

const std::string kPrefixes = R"(PREFIX : <http://example.org/> PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> PREFIX dbo: <http://dbpedia.org/ontology/> PREFIX dbr: <http://dbpedia.org/resource/>
PREFIX sosa: <http://www.w3.org/ns/sosa/> PREFIX ssn: <http://www.w3.org/ns/ssn/>
PREFIX ub: <http://www.lehigh.edu/~zhp2/2004/0401/univ-bench.owl#>
PREFIX pizza: <https://raw.githubusercontent.com/owlcs/pizza-ontology/refs/heads/master/pizza.owl#>
)";

struct Reasoning {
  std::string file(const std::string& name, const std::string& turtle) const {
    return scratch.write(name, kPrefixes + turtle);
  }

  void open(const std::vector<std::string>& ontologies, const std::string& location) {
    knowledge.reset();
    ontology = read_ontology(ontologies, terms);
    terms.pin_all();
    knowledge.emplace(std::vector<SourceLocation>{{.location = location}}, terms,
                      KnowledgeOptions{.ontology = &ontology});
  }
  void given(const std::string& axioms, const std::string& facts = "") {
    open({file("o.ttl", axioms)}, file("kb.ttl", facts));
  }

  model::Table rows(const std::string& pattern, const sparql::Dataset& dataset) {
    const sparql::Query query =
        sparql::parse_query(kPrefixes + "SELECT DISTINCT ?x { " + pattern + " } ORDER BY ?x", 0, terms);
    return sparql::evaluate(query, dataset, terms).rows;
  }
  std::size_t count(const std::string& pattern) { return rows(pattern, knowledge->dataset()).size(); }

  // The local names of the values of ?x.
  std::string names(const std::string& pattern, const sparql::Dataset& dataset) {
    std::vector<std::string> found;
    const model::Table table = rows(pattern, dataset);
    for (const model::Value value : table.cells()) {
      const std::string text = terms.lexical_form(value);
      found.push_back(text.substr(text.find_last_of("#/") + 1));
    }
    return fmt::to_string(fmt::join(found, " "));
  }
  std::string names(const std::string& pattern) { return names(pattern, knowledge->dataset()); }

  tests::ScratchFolder scratch;
  model::TermTable terms;
  Ontology ontology;
  std::optional<Knowledge> knowledge;
};

TEST_CASE_METHOD(Reasoning, "data ranges go by value") {
  const auto [range, members] = GENERATE(table<std::string, std::string>({
      {"xsd:integer", "a b c g"},
      {"xsd:unsignedByte", "a b c"},
      {"xsd:decimal", "a b c d g"},
      {"xsd:double", "e"},
      {"xsd:string", "f"},
      {"rdfs:Literal", "a b c d e f g h"},
      {":Small", "a b c d"},
      {"[ owl:onDatatype xsd:decimal ; owl:withRestrictions ([ xsd:minExclusive 5 ] [ xsd:maxInclusive 300 "
       "]) ]",
       "d g"},
      {"[ owl:onDatatype xsd:string ; owl:withRestrictions ([ xsd:pattern 'f.*' ] [ xsd:length 4 ]) ]", "f"},
      {"[ owl:onDatatype xsd:string ; owl:withRestrictions ([ xsd:pattern 'iv' ]) ]", ""},
      {"[ owl:onDatatype rdf:PlainLiteral ; owl:withRestrictions ([ rdf:langRange 'de' ]) ]", "h"},
      {"[ owl:oneOf ('05'^^xsd:byte 'five') ]", "a b c f"},
      {"[ a rdfs:Datatype ; owl:unionOf (xsd:double xsd:string) ]", "e f"},
      {"[ owl:datatypeComplementOf xsd:integer ]", "d e f h"},
  }));
  given(
      ":Small a rdfs:Datatype ; owl:equivalentClass [ owl:onDatatype xsd:decimal ; owl:withRestrictions ([ "
      "xsd:maxExclusive 10 ]) ] ."
      "[ owl:onProperty :v ; owl:someValuesFrom " +
          range + " ] rdfs:subClassOf :C .",
      ":a :v 5 . :b :v '5'^^xsd:int . :c :v 5.0 . :d :v 5.5 . :e :v 5e0 . :f :v 'five' . :g :v 300 . :h :v "
      "'acht'@de . :i :v :a .");
  CAPTURE(range);
  CHECK(names("?x a :C") == members);
}

TEST_CASE_METHOD(Reasoning, "the hierarchy is entailed too") {
  given(
      ":A a owl:Class ; rdfs:subClassOf :B, [ owl:onProperty :p ; owl:someValuesFrom :A ] . :B "
      "owl:equivalentClass :C ."
      ":D owl:equivalentClass [ owl:onProperty :q ; owl:someValuesFrom :C ] . :p rdfs:subPropertyOf :q . :q "
      "rdfs:domain :B .",
      ":a a :A .");
  CHECK(names(":A rdfs:subClassOf ?x FILTER isIRI(?x)") == "A B C D Thing");
  CHECK(names(":p rdfs:domain ?x") == "B C");
  CHECK(names(":a a ?x") == "A B C D Thing");
}

TEST_CASE_METHOD(Reasoning, "a nested definition is one rule") {
  given(
      ":Hot owl:equivalentClass [ owl:intersectionOf (:Reading [ owl:onProperty :in ; owl:someValuesFrom [ "
      "owl:onProperty :on ; owl:hasValue :top ] ]) ] .");
  REQUIRE(ontology.rules.size() == 2);  // and the way back, to :Reading
  CHECK(ontology.rules[1].body.size() == 3);
  CHECK(ontology.rules[1].axiom == "Hot equivalentClass (Reading and (in some (on value top)))");
}

TEST_CASE_METHOD(Reasoning, "what is not used is warned of") {
  given(
      ":o owl:imports :other, :o ; a owl:Ontology . :A owl:disjointWith :B, :C, :D ; owl:equivalentClass [ "
      "owl:unionOf (:E :F) ] ."
      ":p a owl:FunctionalProperty ; rdfs:range xsd:int ; rdfs:subPropertyOf rdf:type ."
      "[ owl:onProperty :p ; owl:minCardinality 2 ] rdfs:subClassOf :B .");
  REQUIRE(ontology.warnings.size() == 2);
  CHECK(ontology.warnings[0] == R"(these axioms of the ontology are not used, or only in part:
  'min' as a subclass: (p min 2 Thing) subClassOf B
  'or' as a superclass: A equivalentClass (E or F)
  a datatype as a range (only detects inconsistency): p range int
  a property that is rdf:type or has no name: p subPropertyOf type
  owl:FunctionalProperty (equates individuals): p
  owl:disjointWith (only detects inconsistency): A disjointWith B; A disjointWith C; and 1 more)");
  CHECK_THAT(ontology.warnings[1], Contains("axioms of <http://example.org/other> are not used"));
}

TEST_CASE_METHOD(Reasoning, "malformed axioms are errors, and circular ones end") {
  CHECK_THROWS_WITH(given(":A owl:unionOf :B ."), Contains("o.ttl: the unionOf of A is not a list"));
  CHECK_THROWS_WITH(given(":A owl:unionOf _:l . _:l rdf:first :B ; rdf:rest _:l ."),
                    Contains("is not a list"));
  CHECK_THROWS_WITH(given(":A rdfs:subClassOf [ owl:someValuesFrom :B ] ."),
                    Contains("has no owl:onProperty"));
  given(
      "_:r rdfs:subClassOf :A ; owl:unionOf (:B [ owl:onProperty :p ; owl:someValuesFrom _:r ]) ."
      "_:d owl:datatypeComplementOf _:d . [ owl:onProperty :p ; owl:someValuesFrom _:d ] rdfs:subClassOf :A "
      ".",
      ":a :p :b . :b :p :c . :c a :B . :d :p :d .");
  CHECK(names("?x a :A") == "a b c");
  CHECK_THAT(ontology.warnings.at(0), Contains("a data range with an unknown facet or form"));
}

TEST_CASE_METHOD(Reasoning, "a long chain takes no deep recursion") {
  std::string chain;
  for (int link = 0; link < 20'000; ++link) chain += fmt::format(":n{} :in :n{} .\n", link, link + 1);
  given(":in a owl:TransitiveProperty .", chain);
  CHECK(count(":n0 :in ?x") == 20'000);
  CHECK(count("?x :in :n20000") == 20'000);
}

TEST_CASE_METHOD(Reasoning, "what is remembered ends with a commit or a reclaim") {
  load_store(scratch.path("store"), {file("1.ttl", ":a a :A .")});
  open({file("o.ttl", ":A rdfs:subClassOf :B .")}, scratch.path("store"));
  CHECK(names("?x a :B") == "a");
  terms.reclaim({});
  CHECK(names("?x a :B . FILTER (?x != :takes_the_freed_id)") == "a");
  load_store(scratch.path("store"), {file("2.ttl", ":b a :A .")});
  knowledge->refresh();
  CHECK(names("?x a :B") == "a b");
}

TEST_CASE_METHOD(Reasoning, "without an ontology an event is just added") {
  Knowledge plain({{.location = file("kb.ttl", ":a a :A . :A rdfs:subClassOf :B .")}}, terms);
  model::Table event(3);
  for (const char* member : {"http://example.org/a", "http://example.org/b"})
    event.add_row(
        std::array{terms.iri(member), terms.iri(model::iri::kType), terms.iri("http://example.org/A")});
  CHECK(names("?x a :A", *plain.with_event(event)) == "a b");
  CHECK(names("?x a :B", *plain.with_event(event)).empty());
  CHECK(names("?x a :A", plain.dataset()) == "a");
}

TEST_CASE_METHOD(Reasoning, "LUBM") {
  const auto folder = tests::public_data("ontologies/lubm");
  if (!folder) return;
  open({*folder + "/univ-bench.ttl"}, *folder + "/University0_0.ttl");
  const std::string department = "<http://www.Department0.University0.edu";
  // The benchmark's queries 4, 5 and 10, whose answers lie in this department.
  CHECK(count("?x a ub:Professor ; ub:worksFor " + department + ">") == 34);
  CHECK(count("?x a ub:Person ; ub:memberOf " + department + ">") == 719);
  CHECK(count("?x a ub:Student ; ub:takesCourse " + department + "/GraduateCourse0>") == 4);
  CHECK(count("?x a ub:Student") == 678);
  CHECK(names("?x a ub:Chair") == "FullProfessor7");
  CHECK(count("?x a ub:ResearchGroup ; ub:subOrganizationOf <http://www.University0.edu>") == 10);
}

TEST_CASE_METHOD(Reasoning, "pizza") {
  const auto path = tests::public_data("ontologies/pizza/pizza.ttl");
  if (!path) return;
  open({*path}, file("kb.ttl",
                     ":a a pizza:Margherita . :b pizza:hasTopping [ a pizza:HamTopping ] . :c a "
                     "pizza:Marinara, pizza:Pizza ."));
  CHECK(names("?x a pizza:Pizza") == "a b c");
  CHECK(names("?x a pizza:CheeseyPizza") == "a");
  CHECK(names("?x a pizza:MeatyPizza") == "b");
  CHECK(count(":b pizza:hasIngredient ?x . ?x pizza:isIngredientOf :b") == 1);
}

TEST_CASE_METHOD(Reasoning, "SOSA and SSN") {
  const auto folder = tests::public_data("ontologies/sosa-ssn");
  if (!folder) return;
  open({*folder + "/sosa.ttl", *folder + "/ssn.ttl", *folder + "/ssn-system.ttl"},
       *folder + "/examples/seismograph.ttl");
  CHECK(names("?x a ssn:System") == "VCAB-DP1-BP-40");
  CHECK(names("?x sosa:madeObservation [ sosa:hasResult [ a sosa:Result ] ]") == "VCAB-DP1-BP-40");
  CHECK(names("?x sosa:hasSample ?sample") == "earth");
  CHECK(ontology.warnings.size() == 1);  // their imports are each other
}

TEST_CASE_METHOD(Reasoning, "DBpedia") {
  const auto folder = tests::public_data("companies/dbpedia");
  if (!folder) return;
  open({*folder + "/ontology.ttl"}, *folder + "/companies.ttl");
  const std::size_t companies = count("?x a dbo:Company");
  CHECK(companies > 10'000);
  CHECK(count("?x a dbo:Company, dbo:Agent, <http://schema.org/Organization>, owl:Thing") == companies);
  CHECK(names("dbr:108_Media a ?x FILTER STRSTARTS(STR(?x), STR(dbo:))") == "Agent Company Organisation");
}

}  // namespace
}  // namespace semcep::kb
