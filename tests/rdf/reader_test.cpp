#include "rdf/reader.h"

#include <random>
#include <set>

#include <catch2/catch.hpp>

#include "model/diagnostic.h"
#include "tests/support/files.h"

namespace semcep::rdf {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using Lines = std::vector<std::string>;

// Gives a text a few bytes at a time, as a pipe may.
class Trickle final : public model::ByteReader {
 public:
  Trickle(std::string_view text, std::size_t step) : rest_(text), step_(step) {}
  std::size_t read(char* out, std::size_t size) override {
    const std::size_t count = rest_.copy(out, std::min(size, step_));
    rest_.remove_prefix(count);
    return count;
  }
  [[nodiscard]] bool ready() const override { return true; }
  [[nodiscard]] std::uint64_t consumed() const override { return 0; }
  [[nodiscard]] std::optional<std::uint64_t> total() const override { return std::nullopt; }

 private:
  std::string_view rest_;
  std::size_t step_;
};

Lines objects_in_steps(const std::string& text, const std::string& name, std::size_t step) {
  Trickle bytes(text, step);
  Lines objects;
  read_quads(bytes, document_at(name),
             [&](const Quad& quad) { model::append_ntriples(objects.emplace_back(), quad.object); });
  return objects;
}

Lines objects(const std::string& text, const std::string& name = "kb.ttl") {
  Lines whole = objects_in_steps(text, name, text.size());
  for (const std::size_t step : {1, 2, 7}) CHECK(objects_in_steps(text, name, step) == whole);
  return whole;
}

const std::string kPrefix = "PREFIX : <x:>\n";
const std::string kTriple = "<x:s> <x:p> <x:o> .\n";

TEST_CASE("an integer before the final dot keeps its datatype") {
  const std::string one = "\"1\"^^<http://www.w3.org/2001/XMLSchema#integer>";
  CHECK(objects(kPrefix + ":s :p 1.\n:s :p \"1\".:s :p '1.'. :s :p 1.") ==
        Lines{one, "\"1\"", "\"1.\"", one});
  CHECK(objects("<x:s> <x:p> \"1\".\n", "kb.nq") == Lines{"\"1\""});
}

TEST_CASE("quoted triples are terms, however the text arrives") {
  const std::string name = GENERATE("kb.ttl", "kb.nt", "kb.nq", "kb");
  CHECK(objects(R"(<< <x:a> <x:b> _:c >> <x:p> <<<<_:c <x:b> "<<."@EN>> <x:q> "a >>.">>.)"
                "\n" +
                    kTriple,
                name) == Lines{R"(<< << _:c <x:b> "<<."@en >> <x:q> "a >>." >>)", "<x:o>"});
  CHECK(objects(kPrefix + ":s :p <<:a a 'é.'>>, <<[] :b _:b1>>, [] , <<[] :b true>>.") ==
        Lines{"<< <x:a> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> \"é.\" >>",
              "<< _:b1q <x:b> _:bb1 >>", "_:b1",
              R"(<< _:b2q <x:b> "true"^^<http://www.w3.org/2001/XMLSchema#boolean> >>)"});
}

TEST_CASE("an annotation is about the triple before it, whatever its object") {
  const auto [object, spelled] =
      GENERATE(table<std::string, std::string>({{"'a.'", "\"a.\""},
                                                {":o", "<x:o>"},
                                                {"[]", "_:b1"},
                                                {"[ :q [ :r 1 {| :q 2 |} ] ]", "_:b1"},
                                                {"(1 ([ :q (2) ]) ())", "_:b1"},
                                                {"()", "<http://www.w3.org/1999/02/22-rdf-syntax-ns#nil>"},
                                                {"<< :a :b :c >>", "<< <x:a> <x:b> <x:c> >>"}}));
  const std::string text =
      kPrefix + ":g{:s :p :first, " + object + "{|:by [ :q 1 ]; :at :t {| :by :x |}|}, :last}";
  for (const std::size_t step : {1, 2, 3, 1000}) {
    Trickle bytes(text, step);
    Lines annotated;
    read_quads(bytes, document_at("kb.trig"), [&](const Quad& quad) {
      if (quad.predicate.text == "x:by") model::append_ntriples(annotated.emplace_back(), quad.subject);
      CHECK(quad.graph);
    });
    const std::string triple = "<< <x:s> <x:p> " + spelled + " >>";
    CHECK(annotated == Lines{triple, "<< " + triple + " <x:at> <x:t> >>"});
  }
}

TEST_CASE("a mistake in RDF-star has its place and its cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {":s :p << :a :b :c ; >> .", "2:19: unexpected ';' in a quoted triple"},
      {":s :p << :a :b () >> .", "2:16: unexpected '(' in a quoted triple"},
      {":s :p <<\n:a no:b :c >> .", "3:4: the prefix 'no:' is not declared"},
      {"<< :a :b :c >> :p :o {| :q 1 |} ; no:p 1 .", "2:35: the prefix 'no:' is not declared"},
      {":s << :a :b :c >> :o .", "2:4: a quoted triple can only be a subject or an object"},
      {":s :p 'a'^^<< :a :b :c >> .", "2:12: a quoted triple can only be a subject or an object"},
      {"<< :a :b :c >> { :s :p :o }", "2:1: a quoted triple can only be a subject or an object"},
      {":s :p << :a :b :c . :d :e :f >> .", "expected one triple between"},
      {":s :p << :a :b >> .", "2:17: expected one triple between"},
      {":s :p :o {| :a 1 . |} .", "2:18: expected '|}', not '.'"},
      {":s :p :o {| :a [ :b 1 . ] |} .", "2:23: expected ']', not '.'"},
      {":s :p << [ :b :c ] >> .", "expected one triple between"},
      {":s :p << PREFIX a: <x:> :a :b :c >> .", "expected one triple between"},
      {":s :p << :a :b :c .\n", "3:1: expected '>>'"},
      {":s :p :o {| |} .", "2:10: an annotation cannot be empty"},
      {":s :p :o {| :a 1 |} {| :b 2 |} .", "2:21: a triple has one annotation at most"},
      {":s :p :o {| :a 1 ] .", "2:18: expected '|}', not ']'"},
      {":s :p [ :a 1 |} .", "2:14: "},
      {":s :p ( 1 {| :a 1 |} ) .", "2:12: "},
      {":s :p :o {", "2:10: "},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(objects(kPrefix + text, "kb.trig"), Contains(message));
  CHECK_THROWS_AS(objects_in_steps(kPrefix + text, "kb.trig", 1), model::DataError);
}

TEST_CASE("a term has at most 64 quoted triples, by nesting or by annotation") {
  const bool is_quoted = GENERATE(true, false);
  const auto nested = [&](int levels) {
    std::string text = kPrefix + ":s :p ";
    for (int level = 0; level < levels; ++level) text += is_quoted ? "<< :s :p " : ":o {| :p ";
    text += ":o";
    for (int level = 0; level < levels; ++level) text += is_quoted ? " >>" : " |}";
    return text + " .\n";
  };
  CHECK_FALSE(objects(nested(64)).empty());
  for (const int levels : {65, 100'000})
    CHECK_THROWS_WITH(objects(nested(levels)),
                      StartsWith("kb.ttl:2:") && Contains("more than 64 quoted triples"));
}

TEST_CASE("written and generated blank nodes stay apart") {
  const std::string labels = GENERATE("_:b1, _:B1, _:bb1, []", "[], _:bb1, _:B1, _:b1");
  const Lines nodes = objects(kPrefix + ":s :p " + labels + ", _:b1, _:B1 .");
  CHECK(std::set(nodes.begin(), nodes.end()).size() == 4);
}

TEST_CASE("what only looks like a label or a bracket is left alone") {
  CHECK(objects(kPrefix +
                R"(:s :p "\"_:b1", '''a''_:b1\'''', "", <x:_:b1>, :a_:b1, :\#\(._:b1 . # it's _:b1)") ==
        Lines{R"("\"_:b1")", R"("a''_:b1'")", R"("")", "<x:_:b1>", "<x:a_:b1>", "<x:#(._:b1>"});
  CHECK(objects(kPrefix + ":s :p '" + std::string(1000, '[') + "' .").size() == 1);
}

TEST_CASE("nesting has a limit") {
  const auto nested = [](int depth, const std::string& open, char close) {
    std::string text = kPrefix + ":s :p ";
    for (int level = 0; level < depth; ++level) text += open;
    return text + "1 " + std::string(depth, close) + " .";
  };
  CHECK(objects(nested(500, "[ :p ", ']')).size() == 501);
  CHECK_THROWS_WITH(objects(nested(100'000, "[ :p ", ']')), Contains("nested more than 500 deep"));
  CHECK_THROWS_WITH(objects(nested(100'000, "(", ')')), StartsWith("kb.ttl:2:507: brackets"));
}

TEST_CASE("a file may be empty or start with a byte order mark") {
  const std::string name = GENERATE("kb.ttl", "kb.trig", "kb.nt", "kb.nq");
  CHECK(objects("", name).empty());
  CHECK(objects("\xEF\xBB\xBF", name).empty());
  CHECK(objects("\n# nothing", name).empty());
  CHECK(objects("\xEF\xBB\xBF" + kTriple, name) == Lines{"<x:o>"});
  CHECK(objects("\xEF\xBB\xBF_:b1 <x:p> _:b1 .", name) == objects("_:b1 <x:p> _:b1 .", name));
}

TEST_CASE("relative IRIs start from the file") {
  CHECK(objects("<s> <p> <../o>, <#o> .", "/a b/c/kb.ttl") ==
        Lines{"<file:///a%20b/o>", "<file:///a%20b/c/kb.ttl#o>"});
}

TEST_CASE("a mistake names its place") {
  CHECK_THROWS_WITH(objects(kPrefix + ":a :p 1 .\n:é :p \"B\" \"C\" ."), "kb.ttl:3:11: missing ';' or '.'");
  CHECK_THROWS_WITH(objects(kPrefix + " ex:s\n :p 1 ."),
                    StartsWith("kb.ttl:2:2: the prefix 'ex:' is not declared"));
  CHECK_THROWS_WITH(objects(kPrefix + ":s :p [ :p ex:o ] ."), StartsWith("kb.ttl:2:12: the prefix"));
  CHECK_THROWS_WITH(objects(kPrefix + ":s :p '\xC0\x80' ."), Contains("invalid UTF-8"));
  CHECK_THROWS_WITH(objects(kTriple + std::string(4, '\0')), StartsWith("kb.ttl:2:1: unexpected NUL"));
  CHECK_THROWS_WITH(objects("<x:s> <x:p> <x:o> <x:g> .", "kb.nt"), Contains("no named graphs"));
  CHECK_THROWS_WITH(objects("<x:s> <x:"), "kb.ttl:1:10: end of file in an IRI");
  CHECK_THROWS_WITH(objects(kPrefix, "kb.nt"), Contains("name it .ttl"));
}

TEST_CASE("what is no RDF is called so") {
  const auto [text, format] = GENERATE(table<std::string, std::string>({
      {"time,symbol,price\n1,OPEL,3\n", "CSV"},
      {"\"time\";\"symbol\"\n", "CSV"},
      {"2020-01-01T10:00:00\tOPEL\n", "CSV"},
      {"{\"@context\": {}}", "JSON"},
      {"[\n {\"a\": 1}]", "JSON"},
      {"Prefix(:=<x:>)", "OWL's functional"},
      {"<catalog><book>A</book></catalog>", "XML"},
      {"<!DOCTYPE html>\n<html></html>", "HTML"},
      {"<Ontology xmlns='http://www.w3.org/2002/07/owl#'/>", "OWL/XML"},
      {std::string("PAR1\0\0", 6), "binary"},
  }));
  CHECK_THROWS_WITH(objects(text, "kb.data"), StartsWith("kb.data") && Contains("looks like " + format));
}

std::string rdf_xml(const std::string& properties, const std::string& declarations = "") {
  return (declarations.empty() ? "" : "<!DOCTYPE r:RDF [" + declarations + "]>") +
         "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='x:'>\n"
         "<r:Description r:about='x:s'>\n" +
         properties + "</r:Description></r:RDF>";
}

TEST_CASE("RDF/XML is told by its content") {
  const std::string name = GENERATE("/kb.owl", "/kb.rdf", "/kb.xml", "/kb");
  const std::string start = GENERATE("", "\n ", "\xEF\xBB\xBF", "<?xml version='1.0'?>", "<!--a/b-->");
  CHECK(objects(start + rdf_xml("<p r:resource='#o'/><p xml:lang='de'>ä</p><p r:datatype='&x;t'>1</p>",
                                "<!ENTITY x 'x:'>"),
                name) == Lines{"<file://" + name + "#o>", "\"ä\"@de", "\"1\"^^<x:t>"});
  CHECK(objects(start + rdf_xml("<p>1</p>"), name) == Lines{"\"1\""});
  CHECK(objects(start + rdf_xml("<p r:parseType='Literal'>a<b>c</b>d</p>"), name).size() == 1);
  CHECK(objects(kTriple, name) == Lines{"<x:o>"});
}

TEST_CASE("named and unnamed nodes of RDF/XML stay apart") {
  const Lines nodes = objects_in_steps(
      rdf_xml("<p r:parseType='Resource'/><p r:nodeID='genid1'/><p r:nodeID='genid1'/>"), "kb.rdf", 9);
  CHECK(nodes.at(0) != nodes.at(1));
  CHECK(nodes.at(1) == nodes.at(2));
}

TEST_CASE("a mistake in RDF/XML names its line") {
  const std::string bad =
      GENERATE("<p>a</q>", "<p>&nothing;</p>", "<p r:resource='x:a b'/>", "<p xml:lang='1 a'>a</p>",
               "<p r:nodeID='1'/>", "<p r:resource='x:o' r:nodeID='o'/>", "<u:p/>", "<p><A/><B/></p>",
               "<p>text<A/></p>", "stray", "<p xmlns=''>a</p>", "<p name='a'/>");
  INFO(bad);
  CHECK_THROWS_WITH(objects_in_steps(rdf_xml("<p>1</p>\n" + bad), "kb.rdf", 1000), StartsWith("kb.rdf:4:"));
}

TEST_CASE("RDF/XML that is cut short is refused") {
  const std::string whole = rdf_xml("<p>1</p>");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    CHECK_THROWS_WITH(objects(whole.substr(0, size), "kb.rdf"), StartsWith("kb.rdf:"));
  }
}

TEST_CASE("entities and nesting in XML have limits") {
  const auto repeated = [](const std::string& text, int times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
  };
  std::string nested = "<!ENTITY e 'ha'>";
  for (std::string name = "e"; name.size() < 12; name += 'e') {
    nested += "<!ENTITY " + name + "e '" + repeated("&" + name + ";", 10) + "'>";
  }
  const auto read = [](const std::string& text) { return objects_in_steps(text, "kb.rdf", text.size()); };
  CHECK_THROWS_WITH(read(rdf_xml("<p>&eeeeeeeeeeee;</p>", nested)), Contains("100 times as large"));
  const std::string large = "<!ENTITY e '" + std::string(50'000, 'a') + "'>";
  CHECK_THROWS_WITH(read(rdf_xml("<p>" + repeated("&e;", 50'000) + "</p>", large)),
                    Contains("100 times as large"));
  CHECK_THROWS_WITH(read(rdf_xml(repeated("<p><A>", 10'000))), Contains("nested more than 1000 deep"));
  CHECK(read(rdf_xml(repeated("<p><A>", 499) + repeated("</A></p>", 499))).size() == 998);
}

TEST_CASE("a cut or stray line is never passed over") {
  const std::string name = GENERATE("kb.ttl", "kb.trig", "kb.nt", "kb.nq");
  std::string good;
  for (int line = 0; line < 5000; ++line) good += kTriple;
  CHECK(objects(good, name).size() == 5000);
  for (const std::string& bad : {std::string("stray"), "$\n" + kTriple}) {
    CHECK_THROWS_WITH(objects(good + bad, name), StartsWith(name + ":5001:"));
  }
  const std::string last = "_:s <x:p> \"text\"^^<x:t> .";
  for (std::size_t size = 1; size < last.size(); ++size) {
    CHECK_THROWS_WITH(objects(kTriple + last.substr(0, size), name), StartsWith(name + ":2:"));
  }
}

struct Salvage {
  Lines objects;
  Lines skipped;
};

Salvage salvage(const std::string& text, const std::string& name) {
  Salvage result;
  Document document = document_at(name);
  document.on_skip = [&](const std::string& place) { result.skipped.push_back(place); };
  Trickle bytes(text, 5000);
  read_quads(bytes, document,
             [&](const Quad& quad) { model::append_ntriples(result.objects.emplace_back(), quad.object); });
  return result;
}

TEST_CASE("a lenient read skips the bad lines and no others") {
  const std::string name = GENERATE("kb.nt", "kb.nq", "kb.ttl", "kb");
  const unsigned rarity = GENERATE(2, 3000);
  const Lines bad{"<x:s> <x:p> <x:o>",
                  "<x:s> <x:p>",
                  "<x:s>",
                  "<x:s> <x:p> <x:a b> .",
                  "<x:{s}> <x:p> <x:o> .",
                  "<x:s> <x:p> \"cut",
                  "<x:s> <x:p> \"\"\"cut",
                  "<x:s> <x:p> \"\\q\" .",
                  "<x:s> <x:p> \"\xC0\x80\" .",
                  "<x:s> <x:p> <x:o> . stray",
                  "<x:s",
                  "<x:s> <x:p> [",
                  "<x:s> <x:p> << <x:a> <x:b> <x:c> .",
                  "<< <x:a> <x:b> >> <x:p> <x:o> .",
                  std::string(3, '\0')};
  std::mt19937 random(rarity);
  std::string text;
  Salvage expected;
  for (int line = 1; line < (rarity == 2 ? 300 : 20'000); ++line) {
    if (random() % rarity == 0) {
      text += bad[random() % bad.size()] + "\n";
      expected.skipped.push_back(name + ":" + std::to_string(line++) + ":");
    }
    text += "<x:s> <x:p> " + expected.objects.emplace_back("\"" + std::to_string(line) + "\"") + " .\n";
  }
  Salvage found = salvage(text, name);
  for (std::string& place : found.skipped) place.resize(place.find(' '));
  CHECK(found.objects == expected.objects);
  CHECK(found.skipped == expected.skipped);
}

TEST_CASE("a lenient read keeps Turtle's prefixes, long statements and blank nodes") {
  const Salvage found = salvage(kPrefix +
                                    ":s :p [], _:b1 ; # first.\n :p '''a.\nb''' . # last\n"
                                    ":s :p :lost ;\n :p no:such .\n:s :p [], _:b1 .",
                                "kb.ttl");
  REQUIRE(found.objects.size() == 5);
  CHECK(found.objects[0] != found.objects[3]);
  CHECK(found.objects[1] == found.objects[4]);
  CHECK(found.objects[2] == R"("a.\nb")");
  REQUIRE(found.skipped.size() == 2);
  CHECK(found.skipped[0] == "kb.ttl:5: the prefix 'no:' is not declared in line 6");
}

TEST_CASE("a lenient read does not excuse the wrong syntax") {
  CHECK_THROWS_WITH(salvage("time,price\n1,2\n", "kb.nt"), Contains("looks like CSV"));
  CHECK_THROWS_WITH(salvage("<x:s> <x:p> <x:o> <x:g> .", "kb.nt"), Contains("no named graphs"));
  const std::string spoilt_graph = kTriple + "GRAPH <x:g> {\nstray\n" + kTriple + "}";
  for (const std::string name : {"kb", "kb.ttl", "kb.trig"}) {
    CHECK_THROWS_AS(salvage(spoilt_graph, name), model::DataError);
  }
}

TEST_CASE("what the sink throws passes through") {
  Trickle bytes(kTriple, 100);
  CHECK_THROWS_AS(
      read_quads(bytes, document_at("kb.ttl"), [](const Quad&) { throw std::out_of_range("full"); }),
      std::out_of_range);
}

TEST_CASE("the company files are read as they are") {
  const auto [name, size] = GENERATE(table<std::string, int>({{"dbpedia/ontology.ttl", 34'680},
                                                              {"dbpedia/companies.ttl", 116'390},
                                                              {"dbpedia/company-relations.ttl", 10'733},
                                                              {"dbpedia/places.ttl", 9'090},
                                                              {"dbpedia/apple-microsoft.nt", 103},
                                                              {"wikidata/sp500.ttl", 14'572},
                                                              {"links/sp500-2018-dbpedia.ttl", 386}}));
  const auto path = tests::public_data("companies/" + name);
  if (!path) return;
  int quads = 0;
  read_file(*path, [&](const Quad&) { ++quads; });
  CHECK(quads == size);
}

}  // namespace
}  // namespace semcep::rdf
