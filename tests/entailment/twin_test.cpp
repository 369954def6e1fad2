// The reasoner against its twin, which applies every rule to everything until nothing is new.
#include <random>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "kb/entailment/matching.h"
#include "kb/entailment/reasoner.h"
#include "model/vocabulary.h"
#include "tests/support/files.h"
#include "tests/support/memory_graph.h"

namespace semcep::kb::entailment {
namespace {

using model::Table;
using model::Value;
using sparql::TriplePattern;

class World {
 public:
  explicit World(unsigned seed) : random_(seed), properties_(2 + seed % 8) {
    text =
        "PREFIX : <x:> PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX rdfs: "
        "<http://www.w3.org/2000/01/rdf-schema#>\n"
        "PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n";
    for (std::size_t left = 3 + below(24); left > 0; --left) text += axiom() + " .\n";
    ontology = read_ontology({tests::ScratchFolder().write("o.ttl", text)}, terms);
  }

  std::size_t below(std::size_t bound) { return random_() % bound; }

  // The last individuals occur in events alone.
  Triple fact(bool of_event) {
    const std::size_t individuals = kIndividuals + (of_event ? 2 : 0);
    const Value subject = term('i', individuals);
    if (below(3) == 0) return {subject, type, term('C', kClasses)};
    return {subject, term('p', properties_),
            below(8) == 0 ? Value::integer(static_cast<int>(below(4))) : term('i', individuals)};
  }

  // One or two triples over four slots, and rows that bind some of those.
  std::pair<std::vector<TriplePattern>, Table> question() {
    std::vector<TriplePattern> triples(1 + below(2));
    Table rows(4, 1 + below(3));
    for (TriplePattern& triple : triples) {
      const Triple like = fact(true);
      const auto node = [&](std::size_t place, bool is_variable) {
        if (!is_variable) return sparql::Node{.constant = like[place]};
        const auto slot = static_cast<sparql::Slot>(place == kPredicate ? 3 : below(3));
        for (std::size_t row = 0; row < rows.size(); ++row) {
          if (below(2) == 0) rows[row][slot] = row == 0 ? like[place] : fact(true)[place];
        }
        return sparql::Node{.slot = slot};
      };
      triple = {node(kSubject, below(4) > 0), node(kPredicate, below(10) == 0),
                node(kObject, below(4) > (like[kPredicate] == type ? 2 : 0))};
    }
    return {triples, rows};
  }

  model::TermTable terms;
  Value type = terms.iri(model::iri::kType);
  std::string text;
  Ontology ontology;

 private:
  static constexpr std::size_t kClasses = 6;
  static constexpr std::size_t kIndividuals = 6;

  std::string name(char letter, std::size_t count) { return fmt::format(":{}{}", letter, below(count)); }
  Value term(char letter, std::size_t count) { return terms.iri('x' + name(letter, count)); }

  // Spells out each capital of a grammar.
  std::string expanded(std::string_view form, int depth) {
    std::string out;
    for (std::size_t i = 0; i < form.size(); ++i) {
      switch (form[i] == '$' ? form[++i] : '\0') {
        case 'C': out += name('C', kClasses); break;
        case 'I': out += name('i', kIndividuals); break;
        case 'P': out += name('p', properties_); break;
        case 'R': out += expanded(below(5) == 0 ? "[ owl:inverseOf $P ]" : "$P", depth); break;
        case 'E': out += expression(depth + 1); break;
        default: out += form[i];
      }
    }
    return out;
  }

  std::string expression(int depth) {
    static const std::vector<std::string_view> kForms{
        "[ owl:intersectionOf ($E $E) ]",
        "[ owl:unionOf ($E $E) ]",
        "[ owl:oneOf ($I $I) ]",
        "[ owl:onProperty $R ; owl:someValuesFrom $E ]",
        "[ owl:onProperty $R ; owl:allValuesFrom $E ]",
        "[ owl:onProperty $R ; owl:hasValue $I ]",
        "[ owl:onProperty $R ; owl:hasSelf true ]",
        R"([ owl:onProperty $P ; owl:someValuesFrom [ owl:onDatatype xsd:integer ;
           owl:withRestrictions ([ xsd:minInclusive 2 ]) ] ])"};
    return expanded(depth > 2 || below(2) == 0 ? "$C" : kForms[below(kForms.size())], depth);
  }

  std::string axiom() {
    static const std::vector<std::string_view> kForms{"$E rdfs:subClassOf $E",
                                                      "$E rdfs:subClassOf $E",
                                                      "$C owl:equivalentClass $E",
                                                      "$P rdfs:subPropertyOf $R",
                                                      "$P rdfs:subPropertyOf $P",
                                                      "$P owl:inverseOf $P",
                                                      "$P a owl:TransitiveProperty",
                                                      "$P a owl:SymmetricProperty",
                                                      "$P owl:propertyChainAxiom ($R $R)",
                                                      "$P rdfs:domain $E",
                                                      "$P rdfs:range $E",
                                                      "$I a $E",
                                                      "$I $P $I",
                                                      "$C a owl:Class"};
    return expanded(kForms[below(kForms.size())], 0);
  }

  std::mt19937 random_;
  std::size_t properties_;
};

void saturate(tests::MemoryGraph& graph, World& world) {
  for (std::size_t before = 0; std::exchange(before, graph.triples().size()) != graph.triples().size();) {
    for (const sparql::Rule& rule : world.ontology.rules) {
      const Table rows = graph.join(rule.body, Table(rule.width, 1));
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto holds = [&](const sparql::Expression& filter) {
          return sparql::CompiledExpression(filter, world.terms).holds(rows[row]);
        };
        if (std::ranges::all_of(rule.filters, holds)) graph.add(filled_in(rule.head, rows[row]));
      }
    }
  }
}

// Returns how many solutions were compared.
std::size_t compare(const sparql::Dataset& dataset, const std::vector<Triple>& stated, World& world) {
  tests::MemoryGraph twin;
  for (const Triple& triple : stated) twin.add(triple);
  saturate(twin, world);
  std::size_t solutions = 0;
  for (int left = 12; left > 0; --left) {
    const auto [triples, rows] = world.question();
    Table expected = twin.join(triples, rows);
    for (const TriplePattern& triple : triples) {
      sparql::keep_rows(expected, [&](std::size_t row) {
        const Triple found = filled_in(triple, expected[row]);
        return !triple.object.is_variable() || found[kPredicate] != world.type ||
               found[kObject].kind() != model::Kind::kBlank;
      });
    }
    Table found = dataset.default_graph().join(triples, rows);
    sparql::sort_rows(expected, world.terms);
    sparql::sort_rows(found, world.terms);
    REQUIRE(found.size() == expected.size());
    REQUIRE((found == expected));
    REQUIRE(dataset.default_graph().estimate(triples.front(), left % 2 == 0, left % 3 == 0) >= 0);
    solutions += found.size();
  }
  return solutions;
}

Base base_of(const sparql::Dataset& dataset, model::TermTable& terms) {
  return {&dataset, [&](const sparql::Lookup& lookup, const Table& keys) {
            return sparql::evaluate(lookup, keys, dataset, terms);
          }};
}

TEST_CASE("entailment equals forward chaining, alone and with each event") {
  std::size_t solutions = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    World world(seed);
    CAPTURE(seed, world.text);
    std::vector<Triple> stated = TripleIndex(world.ontology.triples).triples();
    tests::MemoryDataset knowledge;
    for (std::size_t left = world.below(14); left > 0; --left)
      knowledge.graph().add(stated.emplace_back(world.fact(false)));
    Reasoner reasoner(&world.ontology, world.terms, seed % 3 == 0 ? 2000 : Reasoner::kDefaultBudget);
    reasoner.set_base(base_of(knowledge, world.terms));
    for (int events = 2; events > 0; --events) {
      std::vector<Triple> with_event = stated;
      Table event(3);
      for (std::size_t left = 1 + world.below(4); left > 0; --left)
        event.add_row(with_event.emplace_back(world.fact(true)));
      solutions += compare(*reasoner.with_event(event), with_event, world);
    }
    solutions += compare(reasoner.dataset(), stated, world);
  }
  CHECK(solutions > 10'000);
}

TEST_CASE("the base is asked for all keys together, and not again for later events") {
  model::TermTable terms;
  const Ontology ontology =
      read_ontology({tests::ScratchFolder().write(
                        "o.ttl", "<x:in> a <http://www.w3.org/2002/07/owl#TransitiveProperty> .")},
                    terms);
  const Value in = terms.iri("x:in");
  tests::MemoryDataset knowledge;
  Table rooms(1);
  for (int room = 0; room < 1000; ++room) {
    const Value floor = terms.iri(fmt::format("x:floor{}", room % 10));
    knowledge.graph().add({rooms.add_row()[0] = terms.iri(fmt::format("x:room{}", room)), in, floor});
    knowledge.graph().add({floor, in, terms.iri("x:house")});
  }
  Reasoner reasoner(&ontology, terms);
  reasoner.set_base(base_of(knowledge, terms));
  const std::vector<TriplePattern> in_house{
      {{.slot = 0}, {.constant = in}, {.constant = terms.iri("x:house")}}};
  CHECK(reasoner.dataset().default_graph().join(in_house, rooms).size() == 1000);
  CHECK(knowledge.graph().requests() <= 3);

  const auto is_in_house = [&](const char* thing) {
    Table event(3);
    event.add_row(Triple{terms.iri(thing), in, rooms[7][0]});
    return reasoner.with_event(event)
               ->default_graph()
               .join(in_house, sparql::columns_of(event, sparql::Slots{0}))
               .size() == 1;
  };
  CHECK(is_in_house("x:first"));
  const std::size_t requests = knowledge.graph().requests();
  CHECK(is_in_house("x:second"));
  CHECK(knowledge.graph().requests() == requests);
}

}  // namespace
}  // namespace semcep::kb::entailment
