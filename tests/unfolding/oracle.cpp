#include "tests/unfolding/oracle.h"

#include <set>

#include <catch2/catch.hpp>

namespace semcep::tests {
namespace {

using model::Value;

// Adds the triple as the row fills it in, unless that is no RDF.
void add_instance(MemoryGraph& graph, const sparql::TriplePattern& triple, std::span<const Value> row) {
  const auto term = [&](const sparql::Node& node) {
    return node.is_variable() ? row[node.slot] : node.constant;
  };
  const MemoryGraph::Triple terms{term(triple.subject), term(triple.predicate), term(triple.object)};
  if (std::ranges::all_of(terms, &Value::is_bound) && !terms[0].is_literal()) graph.add(terms);
}

void saturate(MemoryDataset& dataset, Setting& setting) {
  for (std::size_t before = 0; before != dataset.graph().triples().size();) {
    before = dataset.graph().triples().size();
    for (const sparql::Rule& rule : setting.rules) {
      sparql::Lookup body{sparql::make_filter({.triples = rule.body}, rule.filters), rule.width};
      body.outputs = sparql::mentioned(body.pattern);
      const model::Table rows = sparql::evaluate(body, model::kEmptySolution, dataset, setting.terms).front();
      for (std::size_t row = 0; row < rows.size(); ++row) add_instance(dataset.graph(), rule.head, rows[row]);
    }
  }
}

// The roles stand in a graph of their own, where only the triples that spell them out look.
void add_event(MemoryDataset& dataset, std::vector<Value> row, Setting& setting) {
  for (const char* label : {"e", "b", "c"}) row.push_back(setting.terms.blank(label));
  MemoryGraph own;
  for (const sparql::TriplePattern& triple : setting.stream.mapping->triples) add_instance(own, triple, row);
  const Value role = setting.terms.iri(patterns::kRole);
  dataset.graph(role).add({row[Setting::kAttributes], role, setting.terms.iri(patterns::kEventNode)});
  for (const MemoryGraph::Triple& triple : own.triples()) {
    dataset.graph().add(triple);
    dataset.graph(role).add({triple[0], role, setting.terms.iri(patterns::kSubject)});
  }
}

patterns::Condition with_roles_apart(patterns::Condition condition, Value role) {
  std::vector<sparql::Pattern*> parts;
  sparql::walk(condition.body, {.pattern = [&](sparql::Pattern& part) {
                 if (!part.triples.empty() && part.triples.front().predicate.constant == role)
                   parts.push_back(&part);
               }});
  for (sparql::Pattern* part : parts) {
    const sparql::Pattern apart{.op = sparql::Pattern::Op::kGraph,
                                .children = {{.triples = {part->triples.front()}}},
                                .name = {.constant = role}};
    part->triples.erase(part->triples.begin());
    *part = {.op = sparql::Pattern::Op::kJoin, .children = {apart, *part}};
  }
  return condition;
}

std::set<std::string> solutions(const std::vector<patterns::Condition>& alternatives,
                                const std::vector<Value>& event, const MemoryDataset& dataset,
                                Setting& setting) {
  std::set<std::string> found;
  for (const patterns::Condition& condition : alternatives) {
    sparql::Lookup lookup{sparql::make_filter(condition.body, condition.filters),
                          setting.variables.size(),
                          {},
                          condition.outputs};
    model::Table key(condition.inputs.size(), 1);
    for (const patterns::Condition::Input& input : condition.inputs) {
      key[0][lookup.inputs.size()] = event[input.attribute.value()];
      lookup.inputs.push_back(input.slot);
    }
    const model::Table rows = sparql::evaluate(lookup, key, dataset, setting.terms).front();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      model::Table one(rows.width());
      one.add_row(rows[row]);
      found.insert(setting.text(one));
    }
  }
  return found;
}

}  // namespace

void learn(MemoryDataset& knowledge, const std::string& triples, Setting& setting) {
  setting.add(knowledge.graph(), triples);
  saturate(knowledge, setting);
}

bool check_on_event(Setting& setting, const MemoryDataset& knowledge, const patterns::Condition& condition,
                    const planner::Unfolding& unfolding, const std::vector<std::string>& cells) {
  CAPTURE(cells);
  std::vector<Value> event;
  event.reserve(cells.size());
  for (const std::string& cell : cells) event.push_back(setting.term(cell));
  MemoryDataset both;
  for (const MemoryGraph::Triple& triple : knowledge.default_graph().triples()) both.graph().add(triple);
  add_event(both, event, setting);
  saturate(both, setting);
  const patterns::Condition written = with_roles_apart(condition, setting.terms.iri(patterns::kRole));
  const std::set<std::string> expected = solutions({written}, event, both, setting);
  REQUIRE(solutions(unfolding.alternatives, event, knowledge, setting) == expected);
  return expected != solutions({written}, event, knowledge, setting);
}

}  // namespace semcep::tests
