// GraphTests, which shares answers between events, against evaluating every event afresh.
#include <deque>
#include <random>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "enrichment/graph_test.h"
#include "kb/ontology.h"
#include "model/packed_graph.h"
#include "model/vocabulary.h"
#include "sparql/parser.h"
#include "tests/support/files.h"
#include "tests/support/memory_graph.h"

namespace semcep::enrichment {
namespace {

using model::Table;
using model::Value;

constexpr std::string_view kPrologue = R"(PREFIX : <http://e/>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
PREFIX r: <urn:semcep:>
)";

const std::vector<std::string> kAxioms{
    ":p rdfs:domain :C .",
    ":q rdfs:subPropertyOf :p .",
    ":p a owl:TransitiveProperty .",
    ":q owl:inverseOf :p .",
    "[ owl:onProperty :p ; owl:someValuesFrom :C ] rdfs:subClassOf :D .",
    "[ owl:onProperty :q ; owl:hasValue :n1 ] rdfs:subClassOf :C .",
    "[ owl:onProperty :v ; owl:hasValue 4 ] rdfs:subClassOf :D .",
    ":C rdfs:subClassOf [ owl:onProperty :p ; owl:hasValue :n2 ] .",
    "[ owl:oneOf (:n3) ] rdfs:subClassOf :C .",
    R"([ owl:onProperty :v ; owl:someValuesFrom [ a rdfs:Datatype ; owl:onDatatype xsd:integer ;
       owl:withRestrictions ([ xsd:minInclusive 3 ]) ] ] rdfs:subClassOf :C .)",
};

// ?x and ?y are the outputs, and ?in is the input.
const std::vector<std::string> kStarts{
    "?x :p ?y",
    "?x :v ?y",
    "?x :p/:q ?y",
    "?x :p+ ?y",
    "?x a :C ; :q ?y",
    "?x r:role r:subject ; a :D",
    "?x r:role r:event-node ; ?any ?y",
    "?x r:role r:subject ; (:p|:v) ?y",
    "?x ?y ?in",
    "?x :v ?y . ?z :v ?y",
};
const std::vector<std::string> kRestrictions{
    "?x :q :n4",
    "?x :v 2",
    "?x :p ?in",
    "?x (:p|:q)* :n5",
    "OPTIONAL { ?x :v ?w FILTER (?w > 2) } FILTER (!BOUND(?w))",
    "FILTER (?y >= 3)",
    "FILTER (!(?y < 2))",
    "FILTER (?y != :n0 || isBlank(?x))",
    "FILTER (?x != ?y)",
    "FILTER (?y = ?in)",
    "FILTER (?y < ?in)",
    "FILTER (!sameTerm(?y, ?in))",
    "FILTER (?in > 2)",
    "FILTER (DATATYPE(?y) = xsd:integer)",
    "FILTER (LANG(?y) = 'en')",
    "FILTER (STRENDS(STR(?x), '1'))",
    "FILTER (STR(?x) < STR(?y))",
    "FILTER NOT EXISTS { ?x :v ?w FILTER (?w IN (1, 5)) }",
    "MINUS { ?x a :C }",
    "?x :v ?w FILTER (?w > ?y)",
    "BIND (?y + 1 AS ?w) ?u :v ?w",
    "BIND (IRI(CONCAT('http://e/n', STR(?y))) AS ?w) ?u :p ?w",
    "VALUES ?y { :n2 3 :k0 }",
    "{ SELECT ?x { ?x :p ?w } GROUP BY ?x HAVING (COUNT(DISTINCT ?w) >= 2) }",
    "{ SELECT ?x (COUNT(*) AS ?y) { ?x ?any2 ?w } GROUP BY ?x }",
    "{ SELECT (MAX(?w) AS ?x) { ?w :p ?u } }",
    "{ SELECT ?x { ?x r:role r:subject } ORDER BY DESC(?x) LIMIT 1 }",
};

class AfreshDataset final : public sparql::Dataset, sparql::Graph {
 public:
  AfreshDataset(const Table& triples, Value event_node, kb::Knowledge& knowledge, model::TermTable& terms)
      : role_(terms.iri(patterns::kRole)), entailed_(knowledge.with_event(triples)) {
    roles_.add({event_node, role_, terms.iri(patterns::kEventNode)});
    for (std::size_t row = 0; row < triples.size(); ++row)
      roles_.add({triples[row][0], role_, terms.iri(patterns::kSubject)});
  }

  [[nodiscard]] const Graph& default_graph() const override { return *this; }
  [[nodiscard]] double estimate(const sparql::TriplePattern&, bool, bool) const override { return 1; }
  [[nodiscard]] Table join(std::span<const sparql::TriplePattern> triples,
                           const Table& input) const override {
    Table rows = input;
    for (const sparql::TriplePattern& triple : triples)
      rows =
          (triple.predicate.constant == role_ ? roles_ : entailed_->default_graph()).join({&triple, 1}, rows);
    return rows;
  }

 private:
  Value role_;
  tests::MemoryGraph roles_;
  std::unique_ptr<Dataset> entailed_;
};

// A stream whose events all fill in one random pattern of triples, with few enough terms that they often meet
// each other, the knowledge, the ontology and the look-ups.
class World {
 public:
  static constexpr std::size_t kAttributes = 4;  // of the mapping: the time, two IRIs and a literal

  World(unsigned seed, bool is_mapped, std::size_t unrelated_triples) : random_(seed) {
    std::string axioms(kPrologue);
    for (int count = 0; count < 3; ++count) axioms += pick(kAxioms) + "\n";
    ontology_ = kb::read_ontology({folder_.write("axioms.ttl", axioms)}, terms_);
    std::string facts(kPrologue);
    for (int count = 0; count < 2; ++count)
      facts += fmt::format(":k{} :{} :k{} . :k{} :v {} .\n", below(2), pick({"p", "q"}), below(3), below(2),
                           below(6));
    for (std::size_t count = 0; count < unrelated_triples; ++count)
      facts += fmt::format(":u{} :u :u .\n", count);
    knowledge_.emplace(std::vector<kb::SourceLocation>{{.location = folder_.write("facts.ttl", facts)}},
                       terms_, kb::KnowledgeOptions{.ontology = seed % 4 == 0 ? nullptr : &ontology_});
    stream_.schema = {"s", std::vector<model::Attribute>(is_mapped ? kAttributes : 3), 0};
    for (int count = 0; count < 5; ++count) add_lookup(unrelated_triples == 0);
    make_mapping();
    if (is_mapped) stream_.mapping = mapping_;
    story_ = axioms.substr(kPrologue.size()) + facts.substr(kPrologue.size(), 60);
    terms_.pin_all();
    tests_.emplace(stream_, questions_, *knowledge_, terms_);
  }

  // Returns how many answers had solutions.
  std::size_t compare_batch(std::size_t rows) {
    std::vector<Event> events;
    std::vector<std::vector<Value>> columns(stream_.schema.attributes.size() + 2);
    while (events.size() < rows) {
      const Event& event = events.emplace_back(make_event());
      for (std::size_t column = 0; column < columns.size(); ++column)
        columns[column].push_back(event.columns[column]);
    }
    tests_->begin_batch(std::vector<std::span<const Value>>(columns.begin(), columns.end()), rows);
    std::size_t passed = 0;
    for (std::size_t question = 0; question < questions_.size(); ++question)
      passed += compare(question, events);
    model::LiveTerms live;
    tests_->mark(live);
    terms_.reclaim(live);
    return passed;
  }

 private:
  struct Event {
    std::vector<Value> columns;  // the attributes, an input and the number
    Table triples{3};
    Value node;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }
  Value iri(const std::string& name) { return terms_.iri("http://e/" + name); }
  Value any_iri() {
    return iri(below(4) == 0 ? fmt::format("k{}", below(3)) : fmt::format("n{}", below(12)));
  }
  Value any_literal() {
    const std::string digit = std::to_string(below(7));
    switch (below(8)) {
      case 0: return terms_.literal("0" + digit, model::xsd::kInteger);
      case 1: return terms_.literal(digit + ".0", model::xsd::kDecimal);
      case 2: return terms_.tagged(digit, "en");
      default: return terms_.literal(digit, model::xsd::kInteger);
    }
  }

  void add_lookup(bool may_scan) {
    std::string block;
    do {
      block = "{ " + pick(kStarts) + " . " + (below(6) == 0 ? "" : pick(kRestrictions)) + " }";
    } while (!may_scan && block.find("?any2") != std::string::npos);
    blocks_.push_back(block);
    const sparql::Prologue prologue{
        .prefixes = {{"", "http://e/"}, {"r", "urn:semcep:"}, {"xsd", std::string(model::xsd::kPrefix)}}};
    sparql::Variables variables{{"x"}, {"y"}, {"in"}};
    std::size_t offset = 0;
    sparql::Block parsed = sparql::parse_block({block, 0, terms_, prologue, variables}, offset);
    sparql::Lookup& lookup = lookups_.emplace_back();
    lookup.pattern = {
        .op = sparql::Pattern::Op::kFilter, .children = {parsed.body}, .expressions = parsed.filters};
    lookup.width = variables.size();
    if (below(4) != 0) lookup.outputs = {0, 1};
    if (block.find("?in") != std::string::npos) lookup.inputs = {2};
    questions_.push_back({&lookup, std::vector(lookup.inputs.size(), stream_.schema.attributes.size())});
  }

  void make_mapping() {
    const auto resource = [&] {
      return below(8) == 0 ? sparql::Node{.constant = any_iri()}
                           : sparql::Node{std::array{1U, 2U, 1U, 2U, 4U, 5U}[below(6)]};
    };
    mapping_.width = kAttributes + 2;
    for (std::size_t count = 1 + below(3); count > 0; --count)
      mapping_.triples.push_back({resource(), {.constant = iri(pick({"p", "q"}))}, resource()});
    mapping_.triples.push_back({resource(), {.constant = iri("v")}, {3}});
    if (below(2) == 0)
      mapping_.triples.push_back(
          {resource(), {.constant = terms_.iri(model::iri::kType)}, {.constant = iri("C")}});
    if (below(2) == 0)
      mapping_.triples.push_back({resource(), {.constant = iri("v")}, {.constant = any_literal()}});
  }

  Event make_event() {
    const auto number = static_cast<std::int64_t>(event_count_++);
    std::vector<Value> slots{Value::date_time(number), any_iri(), below(9) == 0 ? Value() : any_iri(),
                             any_literal()};
    Event event{.columns = slots};
    int blanks = 0;
    const auto new_blank = [&] { return terms_.blank(fmt::format("event.s.{}.{}", number, blanks++)); };
    slots.push_back(event.node = stream_.mapping || below(4) == 0 ? new_blank() : any_iri());
    slots.push_back(new_blank());
    for (const sparql::TriplePattern& pattern : mapping_.triples) {
      const auto term = [&](const sparql::Node& node) {
        return node.is_variable() ? slots[node.slot] : node.constant;
      };
      const std::array triple{term(pattern.subject), term(pattern.predicate), term(pattern.object)};
      if (triple[0].is_bound() && triple[2].is_bound()) event.triples.add_row(triple);
    }
    if (!stream_.mapping) pack(event, number);
    event.columns.push_back(
        std::array{any_iri(), any_literal(), any_iri(), any_literal(), slots[5], Value()}[below(6)]);
    event.columns.push_back(Value::integer(number));
    event.triples.remove_duplicates();
    return event;
  }

  void pack(Event& event, std::uint64_t number) {
    std::string scratch;
    const auto view = [&](Value term) { return terms_.view(term, scratch); };
    model::GraphPacker packer;
    packer.start(view(event.node));
    for (std::size_t row = 0; row < event.triples.size(); ++row)
      packer.add(view(event.triples[row][0]), view(event.triples[row][1]), view(event.triples[row][2]));
    packer.finish(number);
    event.columns = {event.columns[0], terms_.string(packer.shape()), terms_.string(packer.varying_terms())};
  }

  std::string spelled(const Table& table) const {
    std::string text = fmt::format("{} rows:", table.size());
    for (const Value term : table.cells()) text += " " + (term.is_bound() ? terms_.to_ntriples(term) : "~");
    return text;
  }

  std::size_t compare(std::size_t question, const std::vector<Event>& events) {
    const sparql::Lookup& lookup = lookups_[question];
    Selection selection;
    for (std::uint32_t row = 0; row < events.size(); ++row) selection.push_back({row});
    tests_->apply(question, selection);
    for (std::uint32_t row = 0; row < events.size(); ++row) {
      const Event& event = events[row];
      Table key(lookup.inputs.size());
      key.add_row(std::span(event.columns).last(2).first(key.width()));
      const AfreshDataset afresh(event.triples, event.node, *knowledge_, terms_);
      const Table expected = sparql::evaluate(lookup, key, afresh, terms_).front();
      const auto selected = std::ranges::find(selection, row, &Selected::row);
      Table applied(lookup.outputs.size());
      if (selected != selection.end())
        applied = lookup.outputs.empty() ? model::kEmptySolution : **selected->solutions;
      const Table answered = *tests_->answer(lookup, key[0], event.columns);
      if (applied == expected && answered == expected) continue;
      CAPTURE(story_, blocks_[question], spelled(event.triples), spelled(key), spelled(applied),
              spelled(answered));
      FAIL(spelled(expected));
    }
    return selection.size();
  }

  std::mt19937 random_;
  tests::ScratchFolder folder_;
  model::TermTable terms_;
  kb::Ontology ontology_;
  std::optional<kb::Knowledge> knowledge_;
  std::deque<sparql::Lookup> lookups_;
  std::vector<std::string> blocks_;
  std::vector<GraphQuestion> questions_;
  patterns::GraphMapping mapping_;
  patterns::Stream stream_;
  std::optional<GraphTests> tests_;
  std::uint64_t event_count_ = 0;
  std::string story_;
};

TEST_CASE("shared answers are those of each event's own graph") {
  const bool is_mapped = GENERATE(false, true);
  std::size_t passed = 0;
  for (unsigned seed = 0; seed < 80; ++seed) {
    CAPTURE(is_mapped, seed);
    // A large knowledge is asked about the terms; a small one is read whole.
    World world(seed, is_mapped, seed % 5 == 0 ? 2000 : 0);
    for (const std::size_t rows : {1, 40, 7, 50}) passed += world.compare_batch(rows);
  }
  CHECK(passed > 5000);
}

TEST_CASE("events that bring new IRIs and numbers share one answer, and leave nothing behind") {
  const tests::ScratchFolder folder;
  model::TermTable terms;
  kb::Knowledge knowledge({{.location = folder.write("facts.ttl", "<urn:room> a <urn:Office> .")}}, terms);
  const sparql::Query query = sparql::parse_query(
      "SELECT ?x { ?x <urn:in> [ a <urn:Office> ] ; <urn:value> ?v FILTER (?v >= 40) }", 0, terms);
  const sparql::Lookup lookup{
      query.select.where, query.variables.size(), {}, {query.select.projection[0].slot}};
  terms.pin_all();
  GraphTests tests({.schema = {"s", {{}, {}, {}}, 0}, .rdf = patterns::GraphInput()}, {}, knowledge, terms);

  auto run = [&, number = 40](int end) mutable {
    for (model::GraphPacker packer; number < end; ++number) {
      const std::string name = fmt::format("urn:reading{}", number);
      packer.start({.text = "urn:g"});
      packer.add({.text = name}, {.text = "urn:in"}, {.text = "urn:room"});
      packer.add({.text = name}, {.text = "urn:value"},
                 {model::TermType::kLiteral, std::to_string(number), model::xsd::kInteger});
      packer.finish(number);
      const std::array attributes{Value(), terms.string(packer.shape()),
                                  terms.string(packer.varying_terms())};
      const model::SharedTable solutions = tests.answer(lookup, {}, attributes);
      if (solutions->size() != 1 || terms.text((*solutions)[0][0]) != name) FAIL(name);
    }
    model::LiveTerms live;
    tests.mark(live);
    terms.reclaim(live);
    return std::tuple(tests.memory(), terms.size(), knowledge.traffic().requests);
  };
  const auto early = run(100);
  CHECK(run(20'000) == early);
}

}  // namespace
}  // namespace semcep::enrichment
