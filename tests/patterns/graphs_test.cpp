// Streams with graphs, and the events that are defined over them.
#include <bitset>
#include <random>

#include <fmt/core.h>

#include "model/vocabulary.h"
#include "sparql/analysis.h"
#include "sparql/evaluate.h"
#include "sparql/printer.h"
#include "tests/patterns/compiling.h"
#include "tests/support/memory_graph.h"

namespace semcep::patterns {
namespace {

using model::Value;
using tests::Compiled;
using Names = std::vector<std::string>;
using Indexes = std::vector<std::size_t>;

const std::string kAlarms = "PREFIX own: <urn:semcep:> STREAM alarms RDF\n";
const std::string kTemps = "STREAM temps (room IRI, time TIMESTAMP, value DOUBLE) AS e { ?e :in e.room }\n";

sparql::Pattern group_of(const Step& step) {
  return sparql::make_filter(step.block.body, step.block.filters);
}

// Hidden variables are called after their slots.
std::string text_of(const Compiled& compiled, const Step& step, const sparql::Variables& variables) {
  const auto name = [&](Slot slot) {
    return "?" + (variables[slot].name.empty() ? std::to_string(slot) : variables[slot].name);
  };
  return sparql::to_sparql(group_of(step), {compiled.terms, name, &compiled.program().prologue});
}

// What the last definition asks of its subject, ?0.
std::string block_of(const std::string& expression, const std::string& before = "") {
  const Compiled compiled(kAlarms + before + "\nEVENT D subClassOf " + expression + "\nEVENT E { MATCH D }");
  const LogicalEvent& event = compiled.program().logical_events.back();
  CHECK(event.definition == expression);
  const std::string text = text_of(compiled, event.step, event.variables);
  const std::string start = "{ ?0 own:role own:subject . ";
  REQUIRE_THAT(text, Catch::StartsWith(start));
  return text.substr(start.size(), std::max(text.size(), start.size() + 2) - start.size() - 2);
}

TEST_CASE("a mapping numbers attributes, the event's node, then blank nodes") {
  const Compiled compiled(R"(PARAM unit = "C"
    STREAM temps (time TIMESTAMP, room IRI, value DOUBLE, twice DOUBLE = value * 2) AS e {
      ?e a :Reading ; :in e.room ; :result [ :value e.twice ; :unit $unit ] . _:s :made ?e . _:s e.room 1 })");
  const Stream& stream = compiled.program().streams.back();
  REQUIRE(stream.mapping);
  CHECK(stream.mapping->width == 7);
  const auto name = [](Slot slot) { return "?" + std::to_string(slot); };
  CHECK(
      sparql::to_sparql(sparql::Pattern{.triples = stream.mapping->triples},
                        {compiled.terms, name, &compiled.program().prologue}) ==
      R"({ ?4 a :Reading . ?4 :in ?1 . ?4 :result ?5 . ?5 :value ?3 . ?5 :unit "C" . ?6 :made ?4 . ?6 ?1 1 . })");
}

TEST_CASE("an RDF stream shows only its time") {
  const Compiled compiled(
      "BASE <http://b/> STREAM one RDF STREAM two RDF <s> TIME :at EVENT E { MATCH one }");
  const Stream& one = compiled.program().streams[2];
  const Stream& two = compiled.program().streams[3];
  CHECK(one.rdf.value().stream_iri.empty());
  CHECK(one.rdf.value().time_property == "http://www.w3.org/ns/prov#generatedAtTime");
  CHECK(two.rdf.value().stream_iri == "http://b/s");
  CHECK(two.rdf.value().time_property == "http://example.org/at");
  CHECK(one.schema.time_attribute == 0U);
  CHECK(one.schema.attributes.size() == 1 + GraphInput::kHiddenGraphColumns);
  CHECK(compiled.event().result.columns.at(0).fields == Names{"time"});
}

TEST_CASE("each ontology is listed once, beside its program") {
  const Compiled compiled(R"(ONTOLOGY "a.ttl" ONTOLOGY "/b.ttl" ONTOLOGY "a.ttl")");
  CHECK(compiled.program().ontologies == Names{"rules/a.ttl", "/b.ttl"});
}

TEST_CASE("the node of an event is bound first in its own block, wherever it is named") {
  const auto first_block = [](const std::string& clauses) {
    const Compiled compiled(kAlarms + "EVENT E { MATCH " + clauses + " }");
    return text_of(compiled, compiled.event().steps.front(), compiled.event().variables);
  };
  const std::string node = "?a own:role own:event-node .";
  CHECK(first_block("alarms AS a { ?x :p 1 }") == "{ ?x :p 1 . }");
  CHECK(first_block("alarms AS a SELECT ?a") == "{ " + node + " }");
  CHECK(first_block("ALL alarms AS a { ?x :p 1 } SEQ ticks { ?x :q ?a } WITHIN 1m") ==
        "{ " + node + " ?x :p 1 . }");
  for (const std::string block :
       {"BIND (?a AS ?b)", "OPTIONAL { ?a :p ?b }", "MINUS { ?a :p 1 }", "BIND (?a AS ?b) ?b :p 1",
        "{ ?a :p 1 } UNION { ?a :q 1 }", "{ ?a :p 1 } UNION { ?a :q 1 } ?a :r 1"}) {
    const Compiled written(fmt::format("{}EVENT L = alarms {{ {} {} }}", kAlarms, node, block));
    const LogicalEvent& event = written.program().logical_events.back();
    CHECK(first_block("alarms AS a { " + block + " }") == text_of(written, event.step, event.variables));
  }
  CHECK_THAT(first_block("alarms AS a { ?x :p 1 } IF { EVENT a { BIND (?a AS ?b) } }"),
             Catch::Contains(node + " BIND"));
}

TEST_CASE("class expressions become flat blocks") {
  CHECK(block_of("Thing").empty());
  CHECK(block_of("Event and owl:Thing AND <http://example.org/B>") == "?0 a :Event . ?0 a :B .");
  CHECK(block_of("(result some (value >= 40)) and (in some Office)") ==
        "?0 :result ?1 . ?1 :value ?2 . ?0 :in ?3 . ?3 a :Office . FILTER (?2 >= 40)");
  CHECK(block_of("p some xsd:double[>= 40, <$top]", "PARAM top = 50") ==
        "?0 :p ?1 . FILTER (?1 >= 40) FILTER (?1 < 50)");
  CHECK(block_of("p value a and inverse (q) value :b and r value \"x\"") ==
        "?0 :p :a . :b :q ?0 . ?0 :r \"x\" .");
  CHECK(block_of("A or (B or C)") == "{ ?0 a :A . } UNION { ?0 a :B . } UNION { ?0 a :C . }");
  CHECK(block_of("p min 2 Days") ==
        "?0 :p ?1 . ?1 a :Days . ?0 :p ?2 . ?2 a :Days . FILTER (!sameTerm(?1, ?2))");
  CHECK_THAT(block_of("p min 3 (q min 3)"), Catch::Contains("COUNT(DISTINCT ?1) > 2"));
  CHECK_THAT(block_of("p min 1000000"), Catch::Contains("COUNT(DISTINCT ?1) > 999999"));
  CHECK(block_of("Hot and :Hot and ticks", "EVENT Hot AS A") == "?0 a :A . ?0 a :Hot . ?0 a :ticks .");
  CHECK(block_of(":Hot and Hot", "EVENT :Hot AS A") == "?0 a :A . ?0 a :A .");
}

TEST_CASE("a definition lists the definitions that it names") {
  const Compiled compiled(kAlarms + "EVENT A AS X EVENT B AS A and Y EVENT C AS B or p some (B and Z)");
  const std::vector<LogicalEvent>& events = compiled.program().logical_events;
  CHECK(events.at(0).defined_from.empty());
  CHECK(events.at(1).defined_from == Indexes{0});
  CHECK(events.at(2).defined_from == Indexes{1});
  CHECK(events.at(2).step.source.stream == 2);
}

TEST_CASE("definitions range over all streams with graphs, declared before them or after") {
  const std::string definition = "EVENT D AS A EVENT E { MATCH D SEQ :B WITHIN 1m }\n";
  for (const std::string& rest : {kTemps + definition, definition + kTemps}) {
    const Compiled compiled(kAlarms + rest);
    const std::vector<Stream>& streams = compiled.program().streams;
    REQUIRE(streams.size() == 5);
    const Stream& whole = streams[compiled.event().steps[0].source.stream];
    CHECK(&whole == &streams[compiled.event().steps[1].source.stream]);
    CHECK(compiled.event().result.columns.at(1).fields == Names{"time"});
    CHECK(whole.schema.time_attribute == 0U);
    REQUIRE(whole.members.size() == 2);
    CHECK(streams[whole.members[0].stream].schema.name == "alarms");
    CHECK(streams[whole.members[1].stream].schema.name == "temps");
    CHECK(whole.members[0].attributes == Indexes{0});
    CHECK(whole.members[1].attributes == Indexes{1});
  }
}

TEST_CASE("OBEP's spellings") {
  const Compiled compiled(kAlarms + R"(
    EVENT :Hot AS :value some xsd:double[> 40]
    EVENT :Fire {
      MATCH EVERY :Hot->:Smoke -> WITHIN 1m :Smoke AS more WITHIN (5m)
      IF { EVENT :Hot { ?x :in ?room } EVENT :Smoke { ?Smoke :in ?room FILTER (Smoke.time > Hot.time) } }
    })");
  const ComplexEvent& event = compiled.event();
  CHECK(event.name == "Fire");
  CHECK(event.pattern.op == PatternNode::Op::kSeq);
  REQUIRE(event.steps.size() == 3);
  CHECK(event.pattern.operands[2].link == model::kMinute);
  CHECK(event.steps[0].alias == "Hot");
  CHECK(event.steps[0].source.logical_event == 0U);
  CHECK(event.steps[1].block.filters.size() == 1);
  CHECK(event.steps[1].source.logical_event == 1U);
  CHECK(event.steps[2].source.logical_event == 1U);
  CHECK(compiled.program().logical_events.at(1).definition == ":Smoke");
  CHECK(Compiled("STREAM every (x STRING) EVENT E { MATCH every AS e }").event().steps.at(0).alias == "e");
}

bool has_subject(const LogicalEvent& event, const tests::MemoryDataset& dataset, model::TermTable& terms) {
  const sparql::Lookup lookup{.pattern = group_of(event.step), .width = event.variables.size()};
  return !sparql::evaluate(lookup, model::kEmptySolution, dataset, terms).front().empty();
}

TEST_CASE("a data range holds by value") {
  const auto holds = [](const std::string& range, const std::string& text, const std::string& type) {
    Compiled compiled(kAlarms + "EVENT D AS p " + range);
    model::TermTable& terms = compiled.terms;
    tests::MemoryDataset dataset;
    const Value subject = terms.iri("urn:x");
    dataset.graph().add({subject, terms.iri(kRole), terms.iri(kSubject)});
    dataset.graph().add({subject, terms.iri("http://example.org/p"),
                         terms.literal(text, std::string(model::xsd::kPrefix) + type)});
    return has_subject(compiled.program().logical_events.back(), dataset, terms);
  };
  CHECK(holds("some xsd:double[>= 40]", "40", "integer"));
  CHECK_FALSE(holds("some xsd:double[> 40]", "40", "double"));
  CHECK_FALSE(holds("some xsd:double", "40", "string"));
  CHECK(holds("some integer[> 40]", "41", "double"));
  CHECK_FALSE(holds("some integer[> 40]", "40.5", "decimal"));
  CHECK(holds("some xsd:byte", "127", "integer"));
  CHECK_FALSE(holds("some xsd:byte", "128", "integer"));
  CHECK_FALSE(holds("some xsd:positiveInteger", "0", "integer"));
  CHECK(holds("value 3", "3.0", "double"));
  CHECK(holds("value true", "1", "boolean"));
  CHECK(holds("some rdfs:Literal", "x", "string"));
  CHECK(holds("some string[minLength 2, maxLength 3, pattern \"a|ab\"]", "ab", "string"));
  CHECK_FALSE(holds("some string[pattern \"a|b\"]", "ab", "string"));
  CHECK_FALSE(holds("some string[length 1]", "1", "integer"));
  CHECK(holds("some xsd:dateTime[< \"2020-01-01T00:00:00Z\"^^xsd:dateTime]", "2019-01-01T00:00:00Z",
              "dateTime"));
}

// A random graph, and random classes whose members are worked out as sets.
class World {
 public:
  static constexpr std::size_t kIndividuals = 5;
  static constexpr std::size_t kNodes = 8;  // the others are the numbers that are their indexes
  using Members = std::bitset<kNodes>;
  struct Class {
    std::string text;
    Members members;
  };

  explicit World(unsigned seed) : random_(seed) {
    for (Members& members : classes_) members = Members(random_() % (1U << kIndividuals));
    for (std::size_t subject = 0; subject < kIndividuals; ++subject) links_[subject] = Members(random_());
  }

  Class any_class(int depth) {
    if (depth == 0) return leaf();
    const Class one = any_class(depth - 1);
    const std::size_t form = random_() % 8;
    if (form > 2) return restriction(form, one);
    if (form == 2) return {"not " + one.text, ~one.members};
    const Class two = any_class(static_cast<int>(random_() % depth));
    return {fmt::format("({} {} {})", one.text, form == 0 ? "and" : "or", two.text),
            form == 0 ? one.members & two.members : one.members | two.members};
  }

  void fill(tests::MemoryGraph& graph, std::size_t subject, model::TermTable& terms) const {
    const auto named = [&](const std::string& name) { return terms.iri("http://example.org/" + name); };
    const auto term = [&](std::size_t node) {
      return node < kIndividuals ? named(name_of(node)) : Value::integer(static_cast<std::int64_t>(node));
    };
    graph.add({term(subject), terms.iri(kRole), terms.iri(kSubject)});
    for (std::size_t from = 0; from < kIndividuals; ++from) {
      for (std::size_t each = 0; each < classes_.size(); ++each) {
        if (classes_[each][from])
          graph.add({term(from), terms.iri(model::iri::kType), named(fmt::format("C{}", each))});
      }
      for (std::size_t to = 0; to < kNodes; ++to) {
        if (links_[from][to]) graph.add({term(from), named("p"), term(to)});
      }
    }
  }

 private:
  static std::string name_of(std::size_t node) {
    return (node < kIndividuals ? "i" : "") + std::to_string(node);
  }

  Class leaf() {
    const std::size_t one = random_() % kNodes;
    const std::size_t two = random_() % kNodes;
    const Members above = Members().set() << std::max(one, kIndividuals);
    switch (random_() % 8) {
      case 0: return one < 6 ? Class{"Thing", Members().set()} : Class{"Nothing", {}};
      case 1: return {fmt::format("{{{}, {}}}", name_of(one), name_of(two)), Members().set(one).set(two)};
      case 2: return {fmt::format("xsd:double[>= {}]", one), above};
      case 3: return {fmt::format("(p >= {})", one), with_fillers(above, false, 1, kNodes)};
      case 4: return {"p value " + name_of(one), with_fillers(Members().set(one), false, 1, kNodes)};
      default: return {fmt::format("C{}", one % 2), classes_[one % 2]};
    }
  }

  Class restriction(std::size_t form, const Class& filler) {
    const bool inverse = random_() % 3 == 0;
    const std::size_t count = random_() % 5;
    const auto spelled = [&](const std::string& words) {
      return fmt::format("{}p {} {}", inverse ? "inverse " : "", words, filler.text);
    };
    if (form == 3) return {spelled("some"), with_fillers(filler.members, inverse, 1, kNodes)};
    if (form == 4) return {spelled("only"), with_fillers(~filler.members, inverse, 0, 0)};
    const std::array words{"min", "max", "exactly"};
    return {spelled(fmt::format("{} {}", words.at(form - 5), count)),
            with_fillers(filler.members, inverse, form == 6 ? 0 : count, form == 5 ? kNodes : count)};
  }

  [[nodiscard]] Members with_fillers(Members fillers, bool inverse, std::size_t least,
                                     std::size_t most) const {
    Members members;
    for (std::size_t node = 0; node < kNodes; ++node) {
      std::size_t count = 0;
      for (std::size_t other = 0; other < kNodes; ++other)
        count += fillers[other] && (inverse ? links_[other][node] : links_[node][other]) ? 1 : 0;
      members[node] = count >= least && count <= most;
    }
    return members;
  }

  std::mt19937 random_;
  std::array<Members, 2> classes_;
  std::array<Members, kNodes> links_;
};

TEST_CASE("the block of a random class finds the members of that class") {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    World world(seed);
    const World::Class wanted = world.any_class(static_cast<int>(seed % 4));
    Compiled compiled(kAlarms + "EVENT D subClassOf " + wanted.text);
    for (std::size_t subject = 0; subject < World::kIndividuals; ++subject) {
      tests::MemoryDataset dataset;
      world.fill(dataset.graph(), subject, compiled.terms);
      CAPTURE(seed, wanted.text, subject);
      REQUIRE(has_subject(compiled.program().logical_events.back(), dataset, compiled.terms) ==
              wanted.members[subject]);
    }
  }
}

}  // namespace
}  // namespace semcep::patterns
