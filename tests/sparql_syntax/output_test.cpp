#include <random>
#include <sstream>

#include <catch2/catch.hpp>

#include "model/vocabulary.h"
#include "sparql/printer.h"
#include "sparql/results.h"
#include "tests/sparql_syntax/support.h"

namespace semcep::tests {
namespace {

using namespace sparql;
using model::Value;

// Expands the capitals G, P, E and H into elements of a group, a pattern, an expression and a path.
class RandomText {
 public:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string expand(std::string_view form, int depth) {
    static const std::map<char, std::vector<std::string_view>> kForms{
        {'G', {"?a :p ?b .", "", "P", "P P", "P P P"}},
        {'P',
         {"?b H [] .", "{ G }", "optional { G }", "minus { G }", "filter (E)", "bind (E as ?N)",
          "{ G } union { G }", "graph ?g { G }", "values ?a { 1 undef }", "{ select * { G } limit 1 }",
          "{ select ?a (sum(?b) as ?N) { G } group by ?a (E) order by desc(E) }"}},
        {'E',
         {"?a", "-1", "2.50", "(E || E)", "(E && E)", "(E < E)", "(E in (E, E))", "E + E", "E - E", "E * E",
          "E / E", "(E)", "-(E)", "!(E)", "if(E, E, E)", "not exists { G }"}},
        {'H', {":p", "a", "H/H", "H|H", "(H)", "^(H)", "((H)*)", "((H)+)", "((H)?)", "!(:p|^:q)"}}};
    std::string text;
    for (const char c : form) {
      if (const auto forms = kForms.find(c); forms != kForms.end()) {
        text += expand(forms->second[depth == 0 ? 0 : below(forms->second.size())], std::max(depth - 1, 0));
      } else {
        text += c == 'N' ? 'n' + std::to_string(++names_) : std::string(1, c);
      }
    }
    return text;
  }

 private:
  std::mt19937 random_{7};
  int names_ = 0;
};

// As a server does that follows section 19.2 to the letter.
std::string with_escapes_resolved_first(std::string text) {
  for (std::size_t at = 0; (at = text.find("\\u00", at)) != std::string::npos; ++at) {
    const int code = std::stoi(text.substr(at + 2, 4), nullptr, 16);
    if (code >= ' ') text.replace(at, 6, 1, static_cast<char>(code));
  }
  return text;
}

std::string written(const QueryResult& result, ResultFormat format, const model::TermTable& terms) {
  std::ostringstream out;
  write_results(result, format, terms, out);
  return out.str();
}

}  // namespace

TEST_CASE("random queries print as text that parses to the same algebra") {
  RandomText random;
  for (int round = 0; round < 500; ++round) {
    const std::string text = random.expand("select * { P P }", 5);
    INFO(text);
    model::TermTable terms;
    check_round_trip(parse_query(text, 0, terms, usual_prologue()), terms);
  }
}

TEST_CASE("a template that quotes a blank node or an ungrouped variable prints as SPARQL") {
  const std::string text =
      GENERATE("CONSTRUCT { << << ?s :p ?o >> :p 1 >> :q << ?s :p 2 >> } { ?s :p ?o } GROUP BY ?s",
               "CONSTRUCT { _:n :p ?o {| :q << [] :p 'a\\\\u0041' >> |} } { ?s :p ?o }");
  model::TermTable terms;
  check_round_trip(parse_query(text, 0, terms, usual_prologue()), terms);
}

TEST_CASE("a damaged query is parsed or refused, at a place inside it") {
  RandomText random;
  constexpr std::string_view kDamage = "{}()[]<>'\"`\\?$.;,:#^|*-_@1a \xC3";
  for (int round = 0; round < 3000; ++round) {
    std::string text = random.expand("{ P P }", 3);
    text.replace(random.below(text.size()), random.below(4), random.below(2),
                 kDamage[random.below(kDamage.size())]);
    INFO(text);
    Statement statement;
    try {
      statement.group(text);
      CHECK(text[statement.offset - 1] == '}');
    } catch (const model::SyntaxError& error) {
      CHECK(error.diagnostic.span.begin <= error.diagnostic.span.end);
      CHECK(error.diagnostic.span.end <= text.size());
    }
  }
}

TEST_CASE("no text breaks out of its token") {
  RandomText random;
  const std::vector<std::string> pieces{"\"", "'", "\\", "u0022", "u003E", ">", " ",   "\n",
                                        "}",  "#", ".",  "a",     "é",     "%", {'\0'}};
  model::TermTable terms;
  for (int round = 0; round < 1000; ++round) {
    std::string text;
    for (std::size_t i = 0, length = 1 + random.below(6); i < length; ++i)
      text += pieces[random.below(pieces.size())];
    const std::string iri = "http://example.org/" + text;
    for (const Value term : {terms.string(text), terms.iri(iri), terms.blank(text), terms.tagged("x", text),
                             terms.literal(text, iri), terms.literal(text, model::xsd::kInteger)}) {
      const std::string token = to_sparql(term, {terms, {}, &usual_prologue()});
      INFO(token);
      for (const std::string& seen : {token, with_escapes_resolved_first(token)}) {
        const Query query = parse_query("ASK { ?s ?p " + seen + " . ?s ?p 1 }", 0, terms, usual_prologue());
        REQUIRE(query.select.where.triples.size() == 2);
        if (term.kind() == model::Kind::kString) CHECK(query.select.where.triples[0].object.constant == term);
      }
    }
  }
}

TEST_CASE("printed text is as short as its meaning allows") {
  Statement statement;
  const Pattern pattern = statement.group("{ ?_x a/:p* t.id FILTER ((1 + (2 * 3.0)) > 1e3 && !EXISTS {}) }");
  const PrintStyle style{statement.terms, written_names(statement.variables), &usual_prologue()};
  CHECK(to_sparql(pattern, style) ==
        "{ ?_x a ?__2 . ?__2 :p* t.id . FILTER (1 + 2 * 3.0 > 1e3 && NOT EXISTS { }) }");
  CHECK(to_sparql(Value::real(45), style) == "\"45\"^^xsd:double");
  CHECK(to_sparql(statement.terms.iri("http://example.org/a/b"), style) == "<http://example.org/a/b>");
}

TEST_CASE("solutions are written in each format") {
  model::TermTable terms;
  QueryResult result{.columns = {"a", "b"}, .rows = model::Table(2)};
  result.rows.add_row(std::vector{terms.iri("urn:x&y"), terms.tagged("é,\"<\n", "fr")});
  result.rows.add_row(std::vector{terms.blank("n"), Value::integer(7)});
  result.rows.add_row();

  CHECK(written(result, ResultFormat::kTable, terms) ==
        "a        b\n-------  ---------\nurn:x&y  é,\"<\\n@fr\n_:n      7\n\n");
  CHECK(written(result, ResultFormat::kCsv, terms) == "a,b\r\nurn:x&y,\"é,\"\"<\n\"\r\n_:n,7\r\n,\r\n");
  CHECK(written(result, ResultFormat::kTsv, terms) == "?a\t?b\n<urn:x&y>\t\"é,\\\"<\\n\"@fr\n_:n\t7\n\t\n");
  CHECK(written(result, ResultFormat::kJson, terms) == R"({"head":{"vars":["a","b"]},"results":{"bindings":[
{"a":{"type":"uri","value":"urn:x&y"},"b":{"type":"literal","value":"é,\"<\n","xml:lang":"fr"}},
{"a":{"type":"bnode","value":"n"},"b":{"type":"literal","value":"7","datatype":"http://www.w3.org/2001/XMLSchema#integer"}},
{}
]}}
)");
  CHECK_THAT(written(result, ResultFormat::kXml, terms), Catch::Contains(R"(
    <result>
      <binding name="a"><uri>urn:x&amp;y</uri></binding>
      <binding name="b"><literal xml:lang="fr">é,&quot;&lt;&#10;</literal></binding>
    </result>
)"));

  result.rows[2][0] = terms.string("\x1B[2J");
  CHECK_THAT(written(result, ResultFormat::kTable, terms), Catch::EndsWith("\n\\x1b[2J\n"));
  CHECK_THROWS_AS(written(result, ResultFormat::kXml, terms), model::DataError);
}

TEST_CASE("answers and graphs are written") {
  model::TermTable terms;
  const QueryResult yes{.form = Query::Form::kAsk, .rows = model::Table(0, 1)};
  CHECK(written(yes, ResultFormat::kJson, terms) == "{\"head\":{},\"boolean\":true}\n");
  CHECK_THAT(written(yes, ResultFormat::kXml, terms), Catch::Contains("<boolean>true</boolean>"));
  CHECK(written({.form = Query::Form::kAsk}, ResultFormat::kTable, terms) == "false\n");

  QueryResult graph{.form = Query::Form::kConstruct, .rows = model::Table(3)};
  graph.rows.add_row(std::vector{terms.blank("s"), terms.iri("urn:p"), terms.string("o")});
  CHECK(written(graph, ResultFormat::kCsv, terms) == "_:s <urn:p> \"o\" .\n");
}

}  // namespace semcep::tests
