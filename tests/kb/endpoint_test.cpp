// The parts of the endpoint client that need no server. tests/endpoint has the rest.
#include <catch2/catch.hpp>

#include "kb/endpoint/address.h"
#include "kb/endpoint/question.h"
#include "kb/endpoint/results.h"
#include "kb/location.h"
#include "model/vocabulary.h"

namespace semcep::kb::endpoint {
namespace {

using model::Table;
using model::Value;

const std::string kJson = R"({"head": {"vars": ["a", "b"]}, "results": {"bindings": [
  {"b": {"type": "literal", "xml:lang": "DE", "value": "B\u00e4r <"}, "a": {"type": "uri", "value": "x:a"}},
  {"a": {"type": "bnode", "value": "nodeID://1"}},
  {"a": {"type": "bnode", "value": "nodeID://1"},
   "b": {"type": "literal", "datatype": "http://www.w3.org/2001/XMLSchema#boolean", "value": "1"}}]}})";

const std::string kXml = R"(<sparql xmlns="http://www.w3.org/2005/sparql-results#">
  <head><variable name="a"/><variable name="b"/></head><results>
  <result><binding name="b"><literal xml:lang="DE">B&#228;r &lt;</literal></binding>
    <binding name="a"><uri>x:a</uri></binding></result>
  <result><binding name="a"><bnode>nodeID://1</bnode></binding></result>
  <result><binding name="a"><bnode>nodeID://1</bnode></binding><binding name="b">
    <literal datatype="http://www.w3.org/2001/XMLSchema#boolean">1</literal></binding></result>
  </results></sparql>)";

const std::string kQuotedJson = R"({"head": {"vars": ["a", "b"]}, "results": {"bindings": [
  {"a": {"type": "triple", "value": {"subject": {"type": "bnode", "value": "n"},
    "predicate": {"type": "uri", "value": "x:p"}, "object": {"type": "triple", "value": {
      "subject": {"type": "uri", "value": "x:s"}, "predicate": {"type": "uri", "value": "x:q"},
      "object": {"type": "literal", "value": "o"}}}}}, "b": {"type": "bnode", "value": "n"}}]}})";

const std::string kQuotedXml =
    R"(<sparql><head><variable name="a"/><variable name="b"/></head><results><result>
  <binding name="a"><triple><subject><bnode>n</bnode></subject><predicate><uri>x:p</uri></predicate>
    <object><triple><subject><uri>x:s</uri></subject><predicate><uri>x:q</uri></predicate>
    <object><literal>o</literal></object></triple></object></triple></binding>
  <binding name="b"><bnode>n</bnode></binding></result></results></sparql>)";

struct Replies {
  Table read(const std::string& body, bool from_virtuoso = false) {
    return read_results(body, {columns, "r", from_virtuoso}, terms).rows;
  }

  model::TermTable terms;
  std::vector<std::string> columns{"a", "b"};
};

TEST_CASE_METHOD(Replies, "JSON and XML results give the same terms") {
  const std::string body = GENERATE(kJson, kXml);
  Table expected(2);
  expected.add_row(std::array{terms.iri("x:a"), terms.tagged("Bär <", "de")});
  expected.add_row(std::array{terms.blank("r0"), Value()});
  expected.add_row(std::array{terms.blank("r0"), terms.literal("1", model::xsd::kBoolean)});
  CHECK(read(body) == expected);
  CHECK(read(body, true)[2][1] == Value::boolean(true));
}

TEST_CASE_METHOD(Replies, "a reply may hold quoted triples, which share its blank nodes") {
  const std::string body = GENERATE(kQuotedJson, kQuotedXml);
  const Table rows = read(body);
  REQUIRE(rows.size() == 1);
  CHECK(terms.to_ntriples(rows[0][0]) == R"(<< _:r0 <x:p> << <x:s> <x:q> "o" >> >>)");
  CHECK(rows[0][1] == terms.blank("r0"));
  for (const auto& [from, to] :
       {std::pair("predicate", "verb"), {"predicate", "object"}, {"uri", "literal"}}) {
    std::string spoilt = body;
    for (std::size_t at = 0; (at = spoilt.find(from)) != std::string::npos;)
      spoilt.replace(at, std::string_view(from).size(), to);
    CHECK_THROWS_AS(read(spoilt), MalformedResults);
  }
}

TEST_CASE_METHOD(Replies, "no truncated reply passes for a result") {
  const std::string body = GENERATE(kJson, kXml, kQuotedJson, kQuotedXml);
  for (std::size_t size = 0; size < body.size(); ++size)
    CHECK_THROWS_AS(read(body.substr(0, size)), MalformedResults);
}

TEST_CASE_METHOD(Replies, "no other document passes for an empty result") {
  CHECK_THROWS_AS(
      read(GENERATE("{}", "<html/>", "<!DOCTYPE html><html/>", "Error", R"({"head": {}, "boolean": false})",
                    R"({"head": {"vars": ["a"]}, "results": {"bindings": []}})",
                    R"({"head": {"vars": ["a", "c"]}, "results": {"bindings": []}})")),
      MalformedResults);
}

TEST_CASE("a row must belong to a key that was asked, and match it as a term") {
  model::TermTable terms;
  Table keys(1);
  keys.add_row(std::array{Value::integer(1)});
  const Branch branch{.triples = {{{1}, {.constant = terms.iri("x:p")}, {0}}}, .wanted = {1}};
  const Question question({branch}, {0}, keys, terms);
  REQUIRE(question.text(0, 1, false).columns == std::vector<std::string>{"c0", "c1", "key"});
  const auto read = [&](Value stored, std::int64_t key) {
    std::array row{terms.iri("x:s"), stored, Value::integer(key)};
    return question.read(row, 0, 1).has_value();
  };
  CHECK(read(Value::integer(1), 0));
  CHECK_FALSE(read(Value::boolean(true), 0));
  CHECK_THROWS_AS(read(Value::integer(1), 1), MalformedResults);
  CHECK_THROWS_AS(read(Value(), 0), MalformedResults);
}

TEST_CASE("secrets in a URL are not shown") {
  CHECK(shown_location("https://me:s3cret@127.0.0.1/sparql?key=s3cret") == "https://127.0.0.1/sparql");
  CHECK(shown_location("http://me:s3/cret@127.0.0.1/") == "http://127.0.0.1/");
  CHECK(shown_location("http://127.0.0.1/?key=s3@cret") == "http://...");
  CHECK(shown_location("data@2024.ttl") == "data@2024.ttl");

  const Address address("http://me:s3%20cret@127.0.0.1:1/q?default-graph-uri=urn:kb&key=k");
  CHECK(address.url == "http://127.0.0.1:1/q?key=k");
  CHECK(address.form("ASK {}") == "default-graph-uri=urn:kb&query=ASK%20%7B%7D");
  CHECK(address.redacted("bad password s3 cret") == "bad password ***");
}

}  // namespace
}  // namespace semcep::kb::endpoint
