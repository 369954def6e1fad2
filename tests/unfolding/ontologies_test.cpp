// Unfoldings of compiled definitions, and under the rules of published ontologies.
#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "kb/ontology.h"
#include "patterns/compile.h"
#include "tests/support/files.h"
#include "tests/twin/dice.h"
#include "tests/unfolding/oracle.h"

namespace semcep::tests {
namespace {

std::string unfolded_definition(const std::string& expression) {
  Setting setting("", {"?x a :Heat <- ?x a :Reading", "?x :at ?y <- ?x :takenIn ?y"});
  const patterns::Compilation compiled = patterns::compile_text(R"(PREFIX : <x:>
      STREAM temps (time TIMESTAMP, place IRI, value DOUBLE) AS e {
        ?e a :Reading ; :takenIn e.place ; :result [ :hasValue e.value ] }
      EVENT Defined subClassOf )" + expression,
                                                                "main.cep", {}, setting.terms);
  INFO(compiled.render_diagnostics());
  REQUIRE_FALSE(compiled.has_errors());
  const patterns::LogicalEvent& event = compiled.program.logical_events.back();
  setting.stream = compiled.program.streams.front();
  setting.variables = event.variables;
  return setting.show(setting.unfold(patterns::condition_of(event, compiled.program)));
}

TEST_CASE("class definitions unfold") {
  CHECK(unfolded_definition("Heat and (result some (hasValue >= 40)) and (at some Office)") ==
        "{ temps.place a :Office . } if temps.value >= 40");
  CHECK(unfolded_definition("Heat and (at some (Office or Lab))") ==
        "{ temps.place a :Office . } OR { temps.place a :Lab . }");
  CHECK(unfolded_definition("Heat and (at some {lab, hall})") == "{ } if temps.place IN (:lab, :hall)");
  CHECK(unfolded_definition("Heat and not (at some Office)") ==
        "{ } if NOT EXISTS { temps.place a :Office . }");
  CHECK(unfolded_definition("Heat and (at min 2)") == "never");
  CHECK(unfolded_definition("Heat and (at exactly 1)") == "{ } if BOUND(temps.place)");
}

// Takes what it maps, knows and asks from one chain of rules, so that these bear on one another.
class Sampler {
 public:
  Sampler(Setting& setting, std::uint64_t seed) : setting_(setting), dice_(seed) {
    const sparql::Rule* rule = &setting.rules[dice_.between(0, static_cast<int>(setting.rules.size()) - 1)];
    for (int step = 0; step < 4; ++step) {
      premises_.insert(premises_.end(), rule->body.begin(), rule->body.end());
      heads_.push_back(rule->head);
      const std::vector<const sparql::Rule*> next = readers_of(rule->head);
      if (!next.empty()) rule = dice_.one_of(next);
    }
  }

  std::string mapping() {
    return text(premises_, {"?e"}, {"e.place", "?b"}) + text(premises_, {"?e", "?b"}, {"e.kind", "e.value"}) +
           text(premises_, {"?e", "?b", "e.place"}, {"e.place", "e.kind"});
  }
  std::string knowledge() {
    std::string triples;
    for (int count = 0; count < 5; ++count)
      triples += text(premises_, {":i", ":j", ":k"}, {":i", ":j", ":k"});
    return triples;
  }
  std::string block() { return "?x is:role is:subject . " + text(heads_, {"?x"}, {"?y"}); }

 private:
  [[nodiscard]] std::vector<const sparql::Rule*> readers_of(const sparql::TriplePattern& head) const {
    std::vector<const sparql::Rule*> readers;
    const auto reads = [&](const sparql::TriplePattern& premise) {
      return premise.predicate.constant == head.predicate.constant &&
             premise.object.constant == head.object.constant;
    };
    for (const sparql::Rule& rule : setting_.rules) {
      if (std::ranges::any_of(rule.body, reads)) readers.push_back(&rule);
    }
    return readers;
  }

  std::string text(const std::vector<sparql::TriplePattern>& triples,
                   const std::vector<std::string>& subjects, const std::vector<std::string>& objects) {
    const sparql::TriplePattern triple = dice_.one_of(triples);
    const std::string subject = dice_.one_of(subjects);
    const bool is_named = triple.object.constant.kind() == model::Kind::kIri;
    return fmt::format("{} {} {} . ", subject, setting_.terms.to_ntriples(triple.predicate.constant),
                       is_named ? setting_.terms.to_ntriples(triple.object.constant) : dice_.one_of(objects));
  }

  Setting& setting_;
  twin::Dice dice_;
  std::vector<sparql::TriplePattern> premises_;
  std::vector<sparql::TriplePattern> heads_;
};

TEST_CASE("unfoldings under published ontologies answer as forward chaining does") {
  const char* name = GENERATE("ontologies/pizza/pizza.ttl", "ontologies/lubm/univ-bench.ttl",
                              "ontologies/sosa-ssn/ssn.ttl", "companies/dbpedia/ontology.ttl");
  const std::optional<std::string> file = public_data(name);
  if (!file) return;
  Setting setting("");
  setting.rules = kb::read_ontology({*file}, setting.terms).rules;
  constexpr int kSamples = 12;
  int unfolded = 0;
  int changed = 0;
  for (int seed = 0; seed < kSamples; ++seed) {
    Sampler sampler(setting, seed);
    const std::string mapping = sampler.mapping();
    const std::string knowledge = sampler.knowledge();
    const std::string block = sampler.block();
    CAPTURE(name, mapping, knowledge, block);
    setting.map(mapping);
    const patterns::Condition condition = setting.condition(block);
    const planner::Unfolding unfolding = setting.unfold(condition);
    if (!unfolding.obstacle.empty()) continue;
    ++unfolded;
    MemoryDataset known;
    learn(known, knowledge, setting);
    changed += check_on_event(setting, known, condition, unfolding,
                              {":i", seed % 2 == 0 ? ":j" : "UNDEF", "1", "'n'"})
                   ? 1
                   : 0;
  }
  CAPTURE(name);
  CHECK(unfolded > kSamples / 2);
  CHECK(changed > kSamples / 4);
}

}  // namespace
}  // namespace semcep::tests
