#include <catch2/catch.hpp>

#include "sparql/printer.h"
#include "sparql/tokens.h"
#include "tests/sparql_syntax/support.h"

namespace semcep::tests {
namespace {

using namespace sparql;

std::string algebra(const std::string& group) {
  model::TermTable terms;
  const Query query = parse_query("ASK " + group, 0, terms, usual_prologue());
  check_round_trip(query, terms);
  return outline(query.select.where, query.variables, terms);
}

std::string extended(const std::string& group) {
  Statement first, second;
  const Pattern pattern = first.group(group);
  const Pattern again = second.group(to_sparql(pattern, {first.terms, written_names(first.variables)}));
  CHECK(outline(again, second.variables, second.terms, false) ==
        outline(pattern, first.variables, first.terms, false));
  return outline(pattern, first.variables, first.terms);
}

std::string condition(const std::string& text, std::string (*parse)(const std::string&) = algebra) {
  const std::string filter = parse("{ FILTER (" + text + ") }");
  const std::size_t start = std::string_view("(filter (bgp) ").size();
  return filter.substr(start, filter.size() - start - 1);
}

// `marked text | message | hint`
std::string error_in(const std::string& text, bool in_program = false) {
  try {
    Statement statement;
    if (in_program) {
      statement.group(text);
    } else {
      parse_query(text, 0, statement.terms, usual_prologue());
    }
  } catch (const model::SyntaxError& error) {
    const auto& [span, message, hint, severity] = error.diagnostic;
    return text.substr(span.begin, span.end - span.begin) + " | " + message + " | " + hint;
  }
  return "accepted";
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

}  // namespace

using Catch::Contains;
using Catch::StartsWith;

TEST_CASE("groups translate as section 18.2.2 says") {
  CHECK(algebra("{ ?a :p ?b FILTER (?b) ?b :q 1, 2 ; a :C }") ==
        "(filter (bgp ?a :p ?b . ?b :q 1 . ?b :q 2 . ?b rdf:type :C .) ?b)");
  CHECK(algebra("{ OPTIONAL { ?a :p ?b FILTER (?c) } }") == "(leftjoin (bgp) (bgp ?a :p ?b .) ?c)");
  CHECK(algebra("{ OPTIONAL { { ?a :p ?b FILTER (?c) } } }") ==
        "(leftjoin (bgp) (filter (bgp ?a :p ?b .) ?c))");
  CHECK(algebra("{ ?a :p ?b BIND (1 AS ?c) ?c :q ?d MINUS { ?a :r 1 } }") ==
        "(minus (join (extend (bgp ?a :p ?b .) ?c 1) (bgp ?c :q ?d .)) (bgp ?a :r 1 .))");
  CHECK(algebra("{ ?a :p ?b { BIND (1 AS ?b) } }") == "(join (bgp ?a :p ?b .) (extend (bgp) ?b 1))");
  CHECK(algebra("{ {} UNION { GRAPH ?g {} } UNION { SERVICE SILENT :s {} } }") ==
        "(union (bgp) (graph ?g (bgp)) (service silent :s (bgp)))");
  CHECK(algebra("{ VALUES (?a ?b) { (1 UNDEF) (:x 'y'@EN) } }") == "(values ?a ?b 1 UNDEF :x \"y\"@en)");
}

TEST_CASE("blank nodes, collections and paths become triples") {
  CHECK(algebra("{ _:x :p [ :q _:x ], () }") == "(bgp _0 :p _1 . _1 :q _0 . _0 :p rdf:nil .)");
  CHECK(algebra("{ (1 ?x) }") ==
        "(bgp _0 rdf:first 1 . _0 rdf:rest _1 . _1 rdf:first ?x . _1 rdf:rest rdf:nil .)");
  CHECK(algebra("{ ?a :p/^:q/:r+ ?b }") == "(bgp ?a :p _0 . _1 :q _0 . _1 (+ :r) ?b .)");
  CHECK(algebra("{ ?a !^:p ?b }") == "(bgp ?b (! :p) ?a .)");
  CHECK(algebra("{ ?a ^(:p/:q) ?b }") == "(bgp ?b :p _0 . _0 :q ?a .)");
  CHECK(algebra("{ ?a (:p/:q|^a?)* ?b }") == "(bgp ?a (* (| (/ :p :q) (^ (? rdf:type)))) ?b .)");
  CHECK(algebra("{ ?a !(:p|^:q|:r) ?b ; !() ?c }") == "(bgp ?a (| (! :p :r) (^ (! :q))) ?b . ?a (!) ?c .)");
  CHECK(algebra("{ ?a :p?b ; :p? ?b ; :p+1 ; :p+ 1.}") ==
        "(bgp ?a :p ?b . ?a (? :p) ?b . ?a :p \"+1\"^^xsd:integer . ?a (+ :p) 1 .)");
}

TEST_CASE("a subquery shares only what it projects") {
  CHECK(algebra("{ ?a :p ?b { SELECT ?a { ?a :q ?b } } }") ==
        "(join (bgp ?a :p ?b .) (select ?a (bgp ?a :q _0 .)))");
  CHECK(algebra("{ SELECT * { ?a :p [] FILTER (?c) } }") == "(select ?a (filter (bgp ?a :p _0 .) _1))");
  CHECK(algebra("{ SELECT (COUNT(DISTINCT *) AS ?n) { ?a :p ?b } GROUP BY (STR(?a) AS ?k) HAVING (MAX(?b)) "
                "ORDER BY DESC(?n) ?k OFFSET 2 LIMIT 1 }") ==
        "(select (as (COUNT distinct) ?n) (bgp _0 :p _1 .) (group (as (STR _0) _2)) (having (MAX _1)) "
        "(desc ?n) (asc _2) limit 1 offset 2)");
  CHECK(extended("{ SELECT * { ?a :p t.x } LIMIT $limit }") == "(select ?a (bgp ?a :p @t.x .) limit 3)");
}

TEST_CASE("the query forms") {
  model::TermTable terms;
  const Query construct =
      parse_query("CONSTRUCT FROM :g FROM NAMED :h WHERE { [] :p ?b }", 0, terms, usual_prologue());
  CHECK(construct.construct.at(0).subject.constant.kind() == model::Kind::kBlank);
  CHECK(construct.select.where.triples.at(0).subject.is_variable());
  CHECK(construct.from == std::vector{terms.iri("http://example.org/g")});
  CHECK(construct.from_named == std::vector{terms.iri("http://example.org/h")});
  CHECK(parse_query("DESCRIBE * { ?a ?b [] }", 0, terms).describe.size() == 2);
  const Query all = parse_query("SELECT * { ?z ?y ?x } VALUES ?w { 1 }", 0, terms);
  CHECK(outline(as_subquery(all), all.variables, terms) ==
        "(select ?z ?y ?x ?w (bgp ?z ?y ?x .) (values ?w 1))");
}

TEST_CASE("operators bind as the grammar says") {
  CHECK(condition("1 || 2 && !3 || 4 < 5 - 6 - 7 * -?x") ==
        "(|| 1 (&& 2 (! 3)) (< 4 (- (- 5 6) (* 7 (- ?x)))))");
  CHECK(condition("?a -1 * 2 - -3 - (- 4 - 5)") == "(- (- (- ?a (* 1 2)) -3) (- (- 4) 5))");
  CHECK(condition("?a + 1 NOT IN (1, 2) && ?a IN ()") == "(&& (NOT IN (+ ?a 1) 1 2) (IN ?a))");
  CHECK(condition("not exists {}") == "(! (exists (bgp)))");
  CHECK(condition("xsd:double(math:pow(2, :f()))") == "(call xsd:double (pow 2 (call :f)))");
}

TEST_CASE("the pattern language adds attributes, durations and params") {
  CHECK(
      extended("{ ?c :ticker t.symbol ; a a.kind . `my alias`.`last price` t.link $limit, $other, 2m }") ==
      "(bgp ?c :ticker @t.symbol . ?c rdf:type @a.kind . @my alias.last price @t.link 3 . "
      "@my alias.last price @t.link ?other . @my alias.last price @t.link \"PT2M\"^^xsd:dayTimeDuration .)");
  CHECK(extended("{ graph.x :p filter.y SERVICE wiki {} }") ==
        "(join (bgp @graph.x :p @filter.y .) (service \"wiki\" (bgp)))");
  CHECK(extended("{ VALUES ?x { t.a 1 } }") ==
        "(union (filter (extend (bgp) ?x @t.a) (BOUND @t.a)) (values ?x 1))");
  CHECK(condition("a.x<b.x&&c.x>PREV(c.x, 0)", extended) == "(&& (< @a.x @b.x) (> @c.x (PREV @c.x 0)))");
  CHECK(condition("COUNT(a) * count + FIRST(a.x)", extended) == "(+ (* (COUNT @a) @count) (FIRST @a.x))");
  for (const std::string spelling : {"90s", "1.5m", "90 seconds", "1.5 MIN", "PT1M30S", "PT90.0S"}) {
    CHECK(condition('-' + spelling, extended) == "(- \"PT1M30S\"^^xsd:dayTimeDuration)");
  }
  CHECK(extended("{ VALUES ?x { 2 m.x } }") == extended("{ VALUES ?x { m.x 2 } }"));
  for (const std::string text : {"t.x", "10m", "price", "PREV(?x)", "FIRST(?x)"}) {
    CHECK(error_in("SELECT (" + text + " AS ?y) {}") != "accepted");
  }
}

TEST_CASE("pieces end at their last token and share their variables") {
  Statement statement;
  const std::string_view text = "= price * ?x # why\n OVER 5m { ?x :p [] } NOT 'a'^^:t ,";
  const ParseContext context = statement.context(text);
  std::size_t offset = 1;
  const Expression product = parse_expression(context, offset);
  CHECK(offset == text.find(" #"));
  CHECK(product.span.begin == 2);
  offset = text.find(" {");
  CHECK(parse_block(context, offset).body.triples.at(0).subject.slot == product.arguments.at(1).slot);
  CHECK(offset == text.find(" NOT"));
  offset += 4;
  CHECK(parse_node(context, offset).constant == statement.terms.literal("a", "http://example.org/t"));
  CHECK(offset == text.find(" ,"));
}

TEST_CASE("errors mark their place, and usual slips get a hint") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"", " | expected SELECT, ASK, CONSTRUCT or DESCRIBE, found the end of the text | "},
      {"SELCT * {}",
       "SELCT | expected SELECT, ASK, CONSTRUCT or DESCRIBE, found 'SELCT' | did you mean SELECT?"},
      {"ASK {} LIMT 1", "LIMT | expected the end of the query, found 'LIMT' | did you mean LIMIT?"},
      {"ASK { ?a :p ?b ?c :q ?d }", "?c | expected '.', ';', ',' or '}', found '?c' | is a '.' missing"},
      {"ASK { ?a :p }", "} | expected a variable, an IRI or a literal, found '}' | "},
      {"ASK { ?a :p Bank }",
       "Bank | expected a variable, an IRI or a literal, found 'Bank' | a variable is written ?Bank"},
      {"ASK { ?a :p <http://x/a b> }",
       "< | expected a variable, an IRI or a literal, found '<' | an IRI ends"},
      {"ASK { ?a xds:p 1 }", "xds:p | the prefix 'xds:' is not declared | did you mean 'xsd:'?"},
      {"ASK { ?a dbo:p 1 }", "dbo:p | the prefix 'dbo:' is not declared | declare it first: PREFIX dbo:"},
      {"ASK { FILTR (1) }",
       "FILTR | expected a triple, a keyword such as FILTER, or '}', found 'FILTR' | did you mean FILTER?"},
      {"ASK { FILTER ?a > 1 }", "?a | expected a condition in parentheses, found '?a' | "},
      {"ASK { FILTER (?a == 1) }", "= | expected an expression, found '=' | equality is written '='"},
      {"ASK { FILTER (?a and ?b) }",
       "and | expected ')', found 'and' | in an expression, 'and' is written '&&'"},
      {"ASK { FILTER (?a<?b&&?c>?d) }", "<?b&&?c> | expected ')', found '<?b&&?c>' | this reads as an IRI"},
      {"ASK { FILTER contians(?a, ?b) }",
       "contians | there is no function 'contians' | did you mean CONTAINS?"},
      {"ASK { FILTER (SQRT(2)) }", "SQRT | there is no function 'SQRT' | did you mean math:sqrt,"},
      {"ASK { FILTER SUBSTR(?a) }", "SUBSTR(?a) | SUBSTR takes 2 or 3 arguments, not 1 | "},
      {"ASK { FILTER STR(DISTINCT ?a) }", "DISTINCT | only an aggregate takes DISTINCT | "},
      {"ASK { FILTER BOUND(1) }", "1 | BOUND takes a variable | "},
      {"ASK { FILTER (SUM(?a)) }", "SUM(?a) | the aggregate SUM cannot stand here | "},
      {"ASK { ?a :p 'x\n}", "'x | this string has no end | "},
      {"ASK { ?a :p '\\d' }", "\\d | this is no valid escape | write a backslash as \\\\"},
      {"ASK { ?a :p '\xE9' }", "\xE9 | this string is not valid UTF-8 | "},
      {"ASK { ?a :p $b BIND (1 AS ?b) }", "?b | BIND cannot set ?b, which is already in use | "},
      {"ASK { _:x :p 1 OPTIONAL { _:x :q 2 } }", "_:x | the blank node _:x is already used"},
      {"ASK { VALUES (?a ?b) { (1) } }", "(1) | this row has 1 value for 2 variables | "},
      {"ASK { VALUES ?a { ?b } }", "?b | a row of VALUES cannot hold a variable | "},
      {"ASK {} LIMIT -1", "-1 | LIMIT takes a whole number"},
      {"SELECT ?a (SUM(?b) AS ?c) { ?a :p ?b }", "?a | ?a is neither grouped nor inside an aggregate | "},
      {"SELECT (MAX(SUM(?b)) AS ?c) {}", "SUM(?b) | the aggregate SUM cannot stand here | "},
      {"CONSTRUCT { ?a :p/:q ?b } {}", ":p/:q | a template cannot hold a path | "},
  }));
  CHECK_THAT(error_in(text), StartsWith(expected));
}

TEST_CASE("a wrongly written attribute gets a hint") {
  const std::string text =
      GENERATE("{ ?c :p t . symbol }", "{ FILTER (t. price > 1) }", "{ FILTER (t .price) }",
               "{ FILTER (?t.price > 1) }", "{ ?c :p ?t.symbol }");
  CHECK_THAT(error_in(text, true), Contains("alias.attribute, with no spaces"));
}

TEST_CASE("long flat chains parse and print") {
  for (const std::string& group :
       {"{ FILTER (1" + repeated(" || 1 && 1", 10'000) + ") }", "{" + repeated(" ?a :p ?b .", 1'000) + "}",
        "{ {}" + repeated(" UNION {}", 10'000) + "}", "{" + repeated(" GRAPH ?g {} FILTER (1)", 10'000) + "}",
        "{ ?a :p" + repeated("/:p", 499) + " (" + repeated(" 1", 250) + ") }",
        "{ FILTER (1" + repeated(" + 1", 400) + ") }"}) {
    CHECK_NOTHROW(algebra(group));
  }
}

TEST_CASE("depth has a limit") {
  for (const std::string_view opening : {"{", "(", "[ :p ", "FILTER EXISTS {", "SELECT * {"}) {
    CHECK_THAT(error_in("ASK {" + repeated(opening, 100'000)), Contains("nested more than 200"));
  }
  for (const std::string_view opening : {"(", "-(", "STR(", "1 IN ("}) {
    CHECK_THAT(error_in("ASK { FILTER (" + repeated(opening, 100'000)), Contains("nested more than 200"));
  }
  CHECK_THAT(error_in("ASK { ?a " + repeated("^(", 100'000)), Contains("nested more than 200"));
  CHECK_THAT(error_in("ASK { FILTER (1" + repeated("+1", 10'000) + ") }"),
             Contains("more than 500 operations"));
  CHECK_THAT(error_in("ASK {" + repeated(" OPTIONAL {}", 10'000) + "}"),
             Contains("more than 500 operations"));
}

TEST_CASE("tokens resolve their escapes and end where SPARQL says") {
  const auto scanned = [](std::string_view text, std::optional<Token> (Scanner::*scan)(std::size_t) const) {
    const auto token = (Scanner(text, 0).*scan)(0);
    return token ? token->value + '|' + std::string(text.substr(token->end)) : "none";
  };
  CHECK(scanned(R"(a.b:c\.%41:d.. x)", &Scanner::prefixed_name) == "a.b:c.%41:d|.. x");
  CHECK(scanned(R"('\u0027\U0001F600\t''')", &Scanner::string) == "'😀\t|''");
  CHECK(scanned("'''a'\nb'''.", &Scanner::string) == "a'\nb|.");
  CHECK(scanned("1.e", &Scanner::number) == "1|.e");
  CHECK(scanned("-1.e+5.", &Scanner::number) == "-1.e+5|.");
  CHECK(scanned("@en-GB-", &Scanner::language) == "en-GB|-");
  CHECK(scanned("größe.`a b`.c", &Scanner::attribute) == "größe.a b|.c");
  CHECK(scanned("5 EVENTS", &Scanner::duration) == "none");
  CHECK(scanned("Price", &Scanner::duration) == "none");
  CHECK(Scanner("seq->", 0).keyword(0, "SEQ"));
  CHECK_FALSE(Scanner("seq2", 0).keyword(0, "SEQ"));
  CHECK_FALSE(Scanner("seq-a:b", 0).keyword(0, "SEQ"));
}

TEST_CASE("relative IRIs resolve as RFC 3986 says") {
  const auto [reference, expected] = GENERATE(table<std::string, std::string>({
      {"", "http://h/a/b/c?q"},
      {"#f", "http://h/a/b/c?q#f"},
      {"?r", "http://h/a/b/c?r"},
      {"x", "http://h/a/b/x"},
      {".", "http://h/a/b/"},
      {"..", "http://h/a/"},
      {"../../../x", "http://h/x"},
      {"/./x/../y", "http://h/y"},
      {"x/./y?../z", "http://h/a/b/x/y?../z"},
      {"..x", "http://h/a/b/..x"},
      {"//g", "http://g"},
      {"s:/./x", "s:/./x"},
  }));
  CHECK(resolve_iri("http://h/a/b/c?q#old", reference) == expected);
  CHECK(resolve_iri("", reference) == reference);
}

}  // namespace semcep::tests
