// In these programs, «» marks the span of each diagnostic.
#include "tests/patterns/compiling.h"

namespace semcep::patterns {
namespace {

using model::Severity;

std::string with_marks(std::string text, const std::vector<model::Diagnostic>& diagnostics) {
  std::multimap<std::size_t, std::string, std::greater<>> marks;
  for (const model::Diagnostic& found : diagnostics) {
    marks.emplace(found.span.end, "»");
    marks.emplace(found.span.begin, "«");
  }
  for (const auto& [at, mark] : marks) text.insert(at, mark);
  return text;
}

// `words` must be in the messages and hints, which follow each other.
void expect(Severity severity, const std::string& marked, const std::string& words) {
  std::string text = tests::kDeclarations + marked;
  for (const std::string_view mark : {"«", "»"}) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark))
      text.erase(at, mark.size());
  }
  model::TermTable terms;
  const Compilation result = compile_text(text, "main.cep", {}, terms);
  INFO(result.render_diagnostics());
  CHECK(with_marks(text, result.diagnostics).substr(tests::kDeclarations.size()) == marked);
  std::string said;
  for (const model::Diagnostic& found : result.diagnostics) {
    CHECK(found.severity == severity);
    said += found.message + "; " + found.hint + "; ";
  }
  CHECK_THAT(said, Catch::Contains(words));
}

void wrong(const std::string& marked, const std::string& words) { expect(Severity::kError, marked, words); }
std::string event(const std::string& clauses) { return "EVENT E { MATCH " + clauses + " }"; }
void refused(const std::string& clauses, const std::string& words) { wrong(event(clauses), words); }
void doubted(const std::string& clauses, const std::string& words) {
  expect(Severity::kWarning, event(clauses), words);
}
void accepted(const std::string& clauses) { wrong(event(clauses), ""); }

TEST_CASE("a mapping has no quoted triples") {
  for (const std::string triples :
       {"?e :p << :a :b :c >>", "<< ?e :p e.x >> :by :c", "?e :p e.x {| :by :c |}"}) {
    model::TermTable terms;
    const std::string text = (tests::kDeclarations + "STREAM s (x IRI) AS e { ").append(triples).append(" }");
    CHECK_THAT(compile_text(text, "main.cep", {}, terms).render_diagnostics(),
               Catch::Contains("a mapping cannot hold a quoted triple"));
  }
}

TEST_CASE("syntax errors say what was expected") {
  wrong("«EVNT» E { MATCH ticks }", "expected a statement");
  wrong("STREAM «match» (x STRING)", "backticks");
  wrong("STREAM s (x «FLOAT»)", "expected a type");
  wrong("STREAM s (x STRING «y» STRING)", "expected ',' or ')'");
  wrong("STREAM s (x STRING, i IRI = <http://a/{x«>»)", "expected '}'");
  wrong("STREAM s (x STRING, i IRI = <http://a/« »{x}>)", "percent-encode");
  wrong("PREFIX «ex» <http://a/>", "with its colon");
  wrong("PARAM «$n» = 1", "without the $");
  wrong("EVENT E { «ticks» }", "expected MATCH");
  refused("ticks AS t SELECT 1 AS x «WITHIN» 1m", "in this order");
  refused("ticks «t»", "an alias follows AS");
  refused("ticks SEQ news WITHIN «2 fortnights»", "not a duration");
  refused("ticks SEQ news WITHIN «999999d»", "292 years");
  refused("ticks AS t LONGEST «CONSUME»", "one of LONGEST and CONSUME");
  refused("ticks AS t SEQ NOT «(»news SEQ ticks) WITHIN 1m", "an EVENT of its own");
  refused("ticks AS t PARTITION BY t«.»symbol", "takes no alias");
  refused("ticks AS t SELECT t.price AS «?p»", "without a ?");
  refused(std::string(64, '(') + "«(»ticks" + std::string(65, ')'), "nested more than 64");
}

TEST_CASE("every mistake is reported, in the order of the text, and draws no others") {
  wrong(R"(STREAM broken (x «FLOAT»)
EVENT A = broken AS b { FILTER (b.x > 1) }
EVENT B {
  MATCH A AS x SEQ «tiks» AS y { FILTER (y.price > «?limit») }
  WITHIN «5»
  SELECT x.x AS «time», «z.price» AS p
}
EVENT C {
  MATCH ticks AS t
  IF {
    EVENT t «FILTER»
    EVENT t { }
  }
}
EVENT D { MATCH C AS c SEQ B AS b WITHIN 1m SELECT c.x AS x, b.«q» AS q }
)",
        "did you mean 'ticks'?; no block binds ?limit");
}

TEST_CASE("names are declared once, before their use") {
  wrong("STREAM «ticks» (x STRING)", "the one at main.cep:2:8");
  wrong("EVENT E { MATCH «Big» }\nEVENT Big = ticks AS t {}", "only by the statement at main.cep:5:7");
  wrong("EVENT E { MATCH ticks }\nEVENT F { MATCH «E» }", "has no SELECT");
  wrong("EVENT E { MATCH ticks AS t { t.company :p ?v } SELECT ?v }\nEVENT F { MATCH E SELECT E.«v» AS v }",
        "many values");
  wrong("EVENT L = ticks AS t {}«+»", "cannot be repeated");
  wrong("PARAM n = 1 PARAM «n» = 2", "declared twice");
  wrong("PARAM span = 1m " + event("ticks+ WITHIN «$spam» LONGEST"), "did you mean '$span'?");
  wrong("PARAM limit = 1 " + event("ticks AS t { FILTER (t.price > «$limt») }"), "did you mean '$limit'?");
  wrong("PARAM n = 1.5 " + event("ticks TIMES «$n» WITHIN 1m"), "expected a count, found $n, which is 1.5");
  wrong("KNOWLEDGE watch \"w.ttl\" " + event("ticks { SERVICE «wach» { ?s ?p ?o } }"),
        "did you mean 'watch'?");
  wrong("KNOWLEDGE \"w.ttl\" REFRESH «0s»", "longer than 0");
}

TEST_CASE("streams are checked") {
  wrong("STREAM s (x STRING, «x» DOUBLE)", "already has");
  wrong("STREAM s (x STRING FROM «0»)", "from 1 up");
  wrong("STREAM s (x STRING FROM \"a\" «\"b\"» FORMAT «\"s\"» ZONE «\"UTC\"»)", "only a TIMESTAMP");
  wrong("STREAM s (x STRING, «t» TIMESTAMP = xsd:dateTime(x))", "cannot be computed");
  wrong("STREAM s (price DOUBLE, y DOUBLE = «prise» * 2)", "did you mean 'price'?");
  wrong("STREAM s (id STRING, i IRI = <http://a/{«key»}>)", "it has id, i");
  wrong("STREAM s (x DOUBLE = «y», y DOUBLE = «y» + 1)", "not computed yet");
  wrong("STREAM s (x DOUBLE, y DOUBLE = «?x»)", "no variables");
  wrong("STREAM s (x DOUBLE, y STRING = «x * 2»)", "declared STRING, but this is a number");
  wrong("STREAM s (x STRING, y STRING = «<http://a/{x}>»)", "this is an IRI");
  wrong("STREAM s (t TIMESTAMP, u TIMESTAMP, y DOUBLE = «u - t»)", "this is a duration");
  wrong("STREAM s (x DOUBLE, y DOUBLE = 2 * «AVG(x)»)", "OVER 5m");
  wrong("STREAM s (x DOUBLE, y DOUBLE = «x + 1» OVER 1m)", "OVER follows");
  wrong("STREAM s (x STRING, y STRING = «SUM(x)» OVER 1m BY «z»)", "cannot add up a string");
  wrong("STREAM s (x DOUBLE, y BOOLEAN = «EXISTS { ?s ?p x.y }»)", "only in a block");
  wrong("STREAM s (x INTEGER, y INTEGER = YEAR(«NOW()»))", "needs a stream with a time");
}

TEST_CASE("the shape of a pattern is checked") {
  refused("ticks AS a SEQ ticks AS b «OR» ticks AS c WITHIN 1m", "OR beside SEQ needs parentheses");
  refused("ticks SEQ «ticks» WITHIN 1m", "two steps are called 'ticks'");
  refused("(ticks AS x SEQ news) OR ticks AS «x» WITHIN 1m", "one OR");
  refused("NOT «ticks»", "positive operand");
  refused("ticks OR NOT «news»", "positive operand");
  refused("ticks SIM NOT «news» WITHIN 1m", "positive operand");
  refused("ticks SEQ (NOT «news AS x» AND NOT «news AS y») WITHIN 1m", "positive operand");
  refused("ticks SEQ NOT news«+» WITHIN 1m", "cannot be repeated");
  refused("ticks TIMES «0»", "too small");
  refused("ticks «TIMES 3 TO 2» WITHIN 1m", "at least 3 and at most 2");
  refused("ticks { ?c :p ?v } SAME «?v»", "for a repeated step");
  refused("ticks AS t IF { EVENT «u» {} }", "no step is called 'u'");
  accepted("ticks SEQ (NOT news) WITHIN 1m");
  wrong("EVENT «E» { MATCH ticks TIMES 100000000 WITHIN 1m }", "automaton states");

  std::string steps = "ticks";
  for (int step = 0; step < 300; ++step) steps += " OR ticks";
  wrong("EVENT «E» { MATCH " + steps + " }", "more than 256 steps");
}

TEST_CASE("windows and partitions are checked") {
  for (const std::string pattern :
       {"ticks SEQ news", "ticks TIMES 2", "ticks AND NOT news", "(ticks SIM news WITHIN 1s)"}) {
    wrong("EVENT «E» { MATCH " + pattern + " }", "needs a WITHIN");
  }
  accepted("ticks? OR news");
  refused("ticks? SEQ «WITHIN 1s» news WITHIN 1m", "no event before");
  refused("NOT ticks SEQ «WITHIN 1s» news WITHIN 1m", "no event before");
  accepted("ticks AS a SEQ ticks AS b? SEQ WITHIN (1s) news WITHIN (2 minutes)");
  refused("(ticks SEQ news «WITHIN 3 EVENTS») WITHIN 1m", "only the outer window");
  refused("ticks SEQ news WITHIN «0» EVENTS", "too small");
  refused("ticks SEQ NOT «news» WITHIN 5 EVENTS", "needs a deadline");
  refused("ticks+ «WITHIN 5 EVENTS» LONGEST", "LONGEST needs a deadline");
  refused("ticks AS a SEQ NOT «news» SEQ ticks AS b? WITHIN 5 EVENTS", "needs a deadline");
  accepted("(ticks AS a AND NOT news) SEQ ticks AS b WITHIN 5 EVENTS");
  refused("ticks SEQ news WITHIN 1m PARTITION BY «volume»", "'news' has no attribute 'volume'");
  expect(Severity::kWarning, "STREAM s (symbol IRI) " + event("ticks SEQ s WITHIN 1m PARTITION BY «symbol»"),
         "never share");
}

TEST_CASE("a block names only the aliases that it can see") {
  refused("ticks AS t { FILTER (t.«volme» > 5) }", "did you mean 'volume'?");
  refused("ticks AS t { FILTER («ticks.price» > 5) }", "its step is called 't'");
  refused("ticks AS t { FILTER («price» > 5) }", "t.price");
  refused("ticks AS a { FILTER («b.price» > 5) } SEQ ticks AS b WITHIN 1m", "written after");
  refused("ticks AS a SEQ NOT ticks AS x SEQ ticks AS b { FILTER («x.price» > 5) } WITHIN 1m", "negated");
  refused("ticks SEQ NOT news WITHIN 1m SELECT «news.title» AS title", "negated");
  refused("ticks AS a AND ticks AS b { «a.company» :owns b.company } WITHIN 1m", "only a top-level FILTER");
  accepted("ticks AS a AND ticks AS b { FILTER EXISTS { a.company :owns b.company } } WITHIN 1m");
  refused("ticks AS a TIMES 2 SIM ticks AS b { FILTER («a.price» > 1) } WITHIN 1m", "repeated step 'a'");
  doubted("ticks AS a OR ticks AS b { FILTER («a.price» > 1) }", "another branch");
  refused("ticks AS x OR news AS x { FILTER (x.«price» > 1) }", "'news' has no attribute 'price'");
}

TEST_CASE("PREV and aggregates stand only where they have a meaning") {
  refused("ticks AS a { FILTER («PREV(a.price)» > 1) }", "repeated step");
  refused("ticks AS a SEQ ticks AS b { FILTER (PREV(«a.price») > 1) } TIMES 2 WITHIN 1m", "its own step");
  refused("ticks AS a { FILTER («SUM(a.price)» > 1) } TIMES 2 WITHIN 1m", "its own block");
  refused("ticks AS a { ?c :p ?v FILTER («MAX(?v)» > 1) }", "cannot stand in a block");
  refused("ticks AS a { ?c :p ?v } SELECT «SUM(?v)» AS x, «COUNT(*)» AS y, «MAX(a.price + 1)» AS z",
          "not an aggregate of a match");
  refused("ticks AS a SELECT «AVG(a.symbol)» AS x", "cannot add up");
  accepted("ticks AS a { { SELECT (SUM(?v) AS ?sum) { a.company :p ?v } } FILTER (?sum > 1) }");
}

TEST_CASE("a filter reads only variables that are bound by then") {
  refused("ticks { ?c :p ?staff FILTER («?staf» > 1) }", "did you mean '?staff'?");
  refused("ticks { ?c :p ?v OPTIONAL { ?c :q ?w FILTER («?z» > 1) } }", "no block binds ?z");
  refused("ticks { ?c :p ?v FILTER EXISTS { ?c :q ?w } FILTER («?w» > 1) }", "no block binds ?w");
  refused("ticks { ?c :p ?v { SELECT ?c { ?c :q 1 FILTER («?v» > 1) } } }", "subquery");
  refused("ALL ticks { FILTER («?v» > 1) } SEQ news { ?c :p ?v } WITHIN 1m", "written later");
  refused("ticks AS a SEQ NOT news { ?c :p ?v } SEQ ticks { FILTER («?v» > 1) } WITHIN 1m", "negated step");
  accepted("ticks { ?c :p ?v } AND news { FILTER (?v > 1) } WITHIN 1m");
  refused("ticks { ?c :p ?v } AND news { BIND («?v» AS ?w) } WITHIN 1m", "only a top-level FILTER");
  doubted("ticks { ?c :p ?v } SEQ news { BIND («?v» AS ?w) } WITHIN 1m", "only a top-level FILTER");
  doubted("ticks { ?c :p ?v } OR news { FILTER («?v» > 1) }", "another branch");
  refused("ticks { ?c :p ?v } TIMES 2 SAME ?v AND news { FILTER («?v» > 1) } WITHIN 1m", "repeated step");
  refused("ALL ticks { ?c :p ?v } TIMES 2 SAME ?v SEQ news { «?c» :q ?v } WITHIN 1m", "write SAME ?c");
  accepted("ticks { ?c :p ?v } SEQ news { FILTER (?v > 1) } TIMES 2 WITHIN 1m");
  refused("ticks { ?c :p ?sector } TIMES 2 SAME «?secter» WITHIN 1m", "did you mean '?sector'?");
  refused("ticks AS t { «?t» :p 1 }", "has no graphs");
}

TEST_CASE("what would never hold, or change from run to run, is found") {
  refused("ticks AS t { ?c :p t.symbol «MINUS { ?d :q t.symbol }» }", "shares no variable");
  refused("ticks { FILTER («RAND()» < 0.5 && «STRUUID()» != STR(«UUID()»)) }", "from run to run");
  wrong("KNOWLEDGE k \"k.nt\" " + event("ticks { «SERVICE SILENT k { ?s ?p ?o }» }"), "leave out SILENT");
  refused("ticks { ?s :at ?u SERVICE «?u» { ?s ?p ?o } }", "cannot be a variable");
  refused("ticks AS t { FILTER «:f(t.price)» }", "no function <http://example.org/f>");
  refused("news { FILTER REGEX(news.title, «\"(a\"») }", "regular expression");
  refused("news SELECT REPLACE(news.title, «\"a(?=b)\"», \"\") AS x", "lookaround");
  doubted("ticks AS t { FILTER («t.symbol > 5») }", "a string with a number, which can never hold");
  doubted("ticks AS t { FILTER («t.company != \"SAP\"») }", "never changes");
  doubted("ticks AS t { FILTER (t.volume IN (1, «\"2\"», 3.5)) }", "without quotes");
  doubted("ticks AS t { FILTER («t.company < :z») }", "no order");
  doubted("ticks AS t HAVING («NOW() - t.time > 5»)", "a duration with a number");
  doubted("ticks AS t { «t.symbol» :sector ?s }", "never the subject");
  accepted("ticks AS t { ?c :p ?v FILTER (t.volume = 1.0 && ?v > t.symbol && NOW() - t.time < 10m) }");
}

TEST_CASE("columns are checked") {
  refused("ticks AS t SELECT «t.price»", "write t.price AS price");
  refused("ticks AS t SELECT 1 AS «event», 2 AS «start»", "cannot be called");
  refused("ticks AS «time»", "cannot be called");
  refused("ticks AS t { ?c :p ?v } SELECT ?v, 1 AS «v»", "two columns");
  refused("ticks AS t SELECT «?v» FOR EACH «?w»", "no block binds");
  refused("ticks AS t { ?c :p ?v } SELECT «?v» + 1 AS w SUPPRESS 1m BY «?c»", "FOR EACH ?v");
  refused("ticks AS t { ?c :p ?v } TIMES 2 WITHIN 1m HAVING («?v» > 1)", "fresh in each repetition");
  refused("ticks AS t HAVING («EXISTS { t.company :p ?v }»)", "only in a block");
}

TEST_CASE("habits from other languages get hints of their own") {
  refused("ticks AS a { a.price «>» 10 }", "stands in a FILTER");
  refused("ticks AS a { a.price «<» 10 }", "stands in a FILTER");
  refused("ticks AS a { a.price !«=» 10 }", "stands in a FILTER");
  refused("ticks AS b { «PREV»(b.company) :p b.company }+", "BIND (PREV(...) AS ?value)");
  refused("ticks AS b { b.company :p «PREV»(b.company) }+", "BIND (PREV(...) AS ?value)");
  accepted("ticks AS b { BIND (PREV(b.company, :start) AS ?last) ?last :p b.company } TIMES 2 WITHIN 1m");
  refused("ticks AS t «WHERE» t.price > 10", "there is no WHERE");
  refused("ticks SEQ news WITHIN 1m «WHERE» ticks.price > 10", "there is no WHERE");
  wrong("EVENT L = ticks AS t «WHERE» { }", "there is no WHERE");
  refused("ticks+ «AS» a WITHIN 1m", "ticks AS t { ... }+");
  refused("ticks AS a+ «{» } WITHIN 1m", "ticks AS t { ... }+");
  refused("ticks { ?c :p ?v FILTER (?v =«=» 3) }", "equality is written '='");
  refused("ticks { ?c «hasValue» ?v }", ":hasValue");
  refused("ticks { ?c «value» ?v }", ":value");
  refused("ticks { ?c a «Office» }", ":Office");
}

TEST_CASE("a mapping is plain triples about the event") {
  const auto mapping = [](const std::string& block, const std::string& words) {
    wrong("STREAM s (room IRI, value DOUBLE) AS e " + block, words);
  };
  mapping("«?e»", "expected a block");
  mapping("«{ }»", "no triples");
  mapping("{ ?e :p 1 FILTER («e.value > 1») }", "only triples");
  mapping("{ ?e :p 1 «OPTIONAL { ?e :q 1 }» }", "only triples");
  mapping("{ ?e «:p+» 1 }", "cannot hold a path");
  mapping("{ ?e ^«:p» e.room }", "cannot hold a path");
  mapping("{ ?e «:p»/«:q» 1 }", "cannot hold a path");
  mapping("{ ?e :p «?value» }", "an attribute is written e.value");
  mapping("{ ?e :p «$unit» }", "$unit is not declared");
  mapping("{ ?e :p «e.valeu» }", "did you mean 'value'?");
  mapping("{ ?e :p «s.value» }", "write e.value");
  mapping("{ «e.value» :p 1 . «2» :p 1 }", "cannot be the subject");
  mapping("{ ?e «e.value» 1 }", "cannot be the property");
  mapping("{ ?e «?e» 1 }", "cannot be a property");
  mapping("{ ?e :p (e.value [ :q _:b ]) }", "");
}

TEST_CASE("streams with graphs, and ontologies, are checked") {
  const std::string alarms = "STREAM alarms RDF\n";
  wrong("STREAM s RDF TIME «\"at\"»", "expected a property");
  wrong("ONTOLOGY «\"http://example.org/o.ttl\"»", "never fetched");
  wrong("ONTOLOGY «tbox»", "a file in quotes");
  wrong(alarms + event("alarms AS a SELECT a.«shape» AS s"), "it has time; ");
  wrong(alarms + event("alarms AS a OR ticks AS a SELECT «?a» AS node"), "'ticks' has no graphs");
  wrong(alarms + event("alarms AS a { «BIND (1 AS ?a)» }"), "cannot set the node");
  wrong(alarms + event("«Smoke»"), "write the class :Smoke");
  wrong("STREAM s (x STRING) AS e { ?e :p e.x }\n" + event(":C SELECT C.«x» AS x") + alarms,
        "all streams with graphs share");
}

TEST_CASE("definitions are checked") {
  const std::string start = "STREAM alarms RDF\nEVENT D subClassOf ";
  const auto definition = [&](const std::string& text, const std::string& words) {
    wrong(start + text, words);
  };
  wrong("EVENT «D» subClassOf A\n" + event("D"), "no stream so far has graphs");
  refused("«:Smoke»", "no stream so far has graphs");
  definition("A and\n«EVENT» E { MATCH D }", "expected a class");
  definition("(A «B»)", "expected 'and', 'or' or ')'");
  definition("inverse p «A»", "expected some, only");
  definition("{a «b»}", "expected ',' or '}'");
  definition("(p =«=» 3)", "equality is written '='");
  definition("p min «A»", "expected a count");
  definition("p min «-1»", "too small");
  definition("«ex:A»", "is not declared");
  definition("p value «$x» and q > «$y»", "$x is not declared");
  definition("p > «:a»", "no order");
  definition("p some «A»[> 1]", "no datatype");
  definition("p some xsd:double[«over» 1]", "expected a facet");
  definition("p some xsd:double[> «\"1\"»]", "with a number");
  definition("p some string[length «1.5»]", "expected a count");
  definition("p some string[pattern «\"(\"»]", "regular expression");
  definition("A EVENT «D» AS B", "declared twice");
  definition("A EVENT L = D {} EVENT F AS «L»", "not defined by a class");
  definition(std::string(63, '(') + "«(»A" + std::string(64, ')'), "nested more than 64");
  for (const std::string closed : {"«not» A", "p «only» A", "p «max» 1", "p «exactly» 1 A"})
    expect(Severity::kWarning, start + closed + "\nEVENT F AS D and B", "closed world");

  model::TermTable terms;
  CHECK_THAT(compile_text(start + "A", "main.cep", {}, terms).render_diagnostics(),
             Catch::Contains("the prefix ':' is not declared"));
}

TEST_CASE("definitions that build on one another stay bounded") {
  const auto chain = [](int length, const std::string& more) {
    std::string text = "STREAM alarms RDF EVENT D0 AS A\n";
    for (int i = 0; i < length; ++i) {
      const std::string earlier = "D" + std::to_string(i);
      const std::string expression = earlier + " and " + (more.empty() ? earlier : more);
      text += "EVENT D" + std::to_string(i + 1) + " AS " +
              (i + 1 == length ? "«" + expression + "»" : expression) + "\n";
    }
    return text;
  };
  wrong(chain(8, ""), "more than 1000 parts");
  wrong(chain(64, "B"), "128 levels");
}

TEST_CASE("policies that may surprise draw a warning") {
  doubted("ticks { ?c :p 1 } SEQ news { «?c» :q 1 } WITHIN 1m", "commits to the first candidate");
  accepted("NEXT ticks { ?c :p 1 } SEQ news { ?c :q 1 } WITHIN 1m");
  accepted("ticks { ?c :p 1 } SEQ NOT news { ?c :q 1 } WITHIN 1m");
  doubted("news? SEQ «ticks+» SEQ ticks AS last WITHIN 1m", "starts with an open repetition");
  doubted("news SEQ «ticks TIMES 2 TO *» WITHIN 1m", "ends with an open repetition");
  accepted("news SEQ ticks+ SEQ ticks AS last WITHIN 1m");
  for (const std::string clause : {"LONGEST", "CONSUME", "SUPPRESS 1m"})
    accepted("ticks+ WITHIN 1m " + clause);
}

}  // namespace
}  // namespace semcep::patterns
