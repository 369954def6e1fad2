#include "reasoning/queries/static_graphs.h"

#include <algorithm>

#include <fmt/core.h>

#include "kb/knowledge.h"
#include "model/text.h"

namespace semcep::reasoning {

StaticGraphs::StaticGraphs(const patterns::Query& query, const kb::Knowledge& knowledge)
    : query_(query), whole_(knowledge.dataset()) {
  for (const model::Value name : query.body.from) {
    const sparql::Graph* graph = named_graph(name);
    if (graph != nullptr && std::ranges::count(chosen_, graph) == 0) chosen_.push_back(graph);
  }
  if (query.body.from.empty()) chosen_.push_back(&whole_.default_graph());
  if (chosen_.size() != 1) merged_.emplace(chosen_);
}

const sparql::Graph& StaticGraphs::default_graph() const { return merged_ ? *merged_ : *chosen_.front(); }

std::vector<model::Value> StaticGraphs::graph_names() const {
  if (query_.body.from_named.empty()) return whole_.graph_names();
  std::vector<model::Value> names;
  for (const model::Value name : query_.body.from_named) {
    if (named_graph(name) != nullptr && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

const sparql::Graph* StaticGraphs::named_graph(model::Value name) const {
  const Dataset* source = name.kind() == model::Kind::kIri ? whole_.service(name) : nullptr;
  return source != nullptr ? &source->default_graph() : whole_.named_graph(name);
}

void StaticGraphs::require_all(const Surroundings& surroundings) const {
  for (const model::Value name : query_.body.from_named) {
    if (named_graph(name) != nullptr) continue;
    surroundings.knowledge.notify(fmt::format(
        "warning: there is no knowledge for {0}, so FROM NAMED finds nothing; give it with --kb '{0}=FILE'",
        model::printable(surroundings.terms.to_ntriples(name), 400)));
  }
  for (const sparql::Node& name : query_.static_graphs) {
    if (named_graph(name.constant) != nullptr) continue;
    const std::string iri = model::printable(surroundings.terms.to_ntriples(name.constant), 400);
    throw model::UsageError(
        fmt::format("{}: there is no knowledge for {}", surroundings.program.files.place(name.span), iri),
        fmt::format("an IRI is never fetched; give its triples with --kb '{}=FILE'", iri));
  }
}

}  // namespace semcep::reasoning
