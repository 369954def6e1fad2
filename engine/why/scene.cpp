#include "engine/why/scene.h"

#include <algorithm>

#include "enrichment/graph_test.h"
#include "patterns/event_graphs.h"
#include "sparql/printer.h"

namespace semcep::engine::why {

using model::Value;
using patterns::Reference;
using sparql::Slot;

Scene::Scene(Runner& runner, Event event) : runner(runner), event_(std::move(event)) {
  if (!stream().mapping && !stream().rdf) return;
  if (stream().mapping) event_.attributes.push_back(Value::integer(0));  // labels its blank nodes
  patterns::EventGraphs graphs(stream(), runner.job.terms);
  std::vector<patterns::Filler> fillers;
  const patterns::EventGraph graph = graphs.read(event_.attributes, fillers);
  const std::vector<Value> nodes = graphs.nodes(graph, fillers);
  for (const auto& [subject, predicate, object] : graph.shape->triples) {
    const Triple triple{nodes[subject], nodes[predicate], nodes[object]};
    if (std::ranges::all_of(triple, &Value::is_bound)) triples_.push_back(triple);
  }
}

model::Table Scene::solve(const sparql::Pattern& pattern, std::span<const Value> row,
                          const std::vector<Slot>& inputs) const {
  sparql::Lookup lookup{.pattern = pattern, .width = row.size()};
  std::vector<Value> key;
  const sparql::Slots in_scope = sparql::in_scope(pattern);
  for (const Slot slot : sparql::mentioned(pattern)) {
    if (row[slot].is_bound() || std::ranges::count(inputs, slot) > 0) {
      lookup.inputs.push_back(slot);
      key.push_back(row[slot]);
    } else if (sparql::contains(in_scope, slot)) {
      lookup.outputs.push_back(slot);
    }
  }
  model::Table found;
  if (stream().has_graphs()) {
    enrichment::GraphTests graphs(stream(), {}, runner.knowledge, runner.job.terms);
    found = *graphs.answer(lookup, key, event_.attributes);
  } else {
    model::Table keys(key.size());
    keys.add_row(key);
    found = std::move(runner.knowledge.ask(lookup, keys).get().front());
  }
  model::Table solutions(row.size());
  for (std::size_t number = 0; number < found.size(); ++number) {
    const std::span<Value> solution = solutions.add_row(row);
    for (std::size_t column = 0; column < lookup.outputs.size(); ++column)
      solution[lookup.outputs[column]] = found[number][column];
  }
  return solutions;
}

model::Table Scene::solve(const sparql::Pattern& pattern, const patterns::ComplexEvent& statement,
                          const Sample& sample) const {
  std::vector<Slot> inputs(statement.references.size());
  std::ranges::transform(statement.references, inputs.begin(), &Reference::slot);
  return solve(pattern, attributes_in(sample, statement, runner.job.program), inputs);
}

std::string Scene::text(Value term) const { return text_of(term, runner.job); }

std::vector<Value> attributes_in(const Sample& sample, const patterns::ComplexEvent& statement,
                                 const patterns::Program& program) {
  std::vector<Value> row(statement.variables.size());
  for (const Reference& reference : statement.references) {
    for (const Reference::Origin& origin : reference.origins) {
      if (!sample.contains(origin.step)) continue;
      const std::size_t stream = statement.steps[origin.step].source.stream;
      std::optional<std::size_t> attribute;
      if (reference.kind == Reference::Kind::kAttribute) attribute = origin.attribute;
      if (reference.kind == Reference::Kind::kTime) attribute = program.streams[stream].schema.time_attribute;
      if (attribute)
        row[reference.slot] = sample.at(origin.step).seen_from(stream, program).value()[*attribute];
    }
  }
  return row;
}

Triple filled(const sparql::TriplePattern& triple, std::span<const Value> row) {
  const auto term = [&](const sparql::Node& node) {
    return node.is_variable() ? row[node.slot] : node.constant;
  };
  return {term(triple.subject), triple.path ? Value() : term(triple.predicate), term(triple.object)};
}

std::string text_of(Value term, const Job& job) {
  return term.is_bound() ? sparql::to_sparql(term, {job.terms, {}, &job.program.prologue}) : "unbound";
}

std::string value_text(Value term, const Job& job) {
  return term.kind() == model::Kind::kDouble ? job.terms.lexical_form(term) : text_of(term, job);
}

}  // namespace semcep::engine::why
