#include "enrichment/graphs/event_dataset.h"

#include <algorithm>

#include "patterns/event_graph.h"

namespace semcep::enrichment {
namespace {

using model::Table;
using model::Value;
using sparql::TriplePattern;

Table joined(const Table& rows, const sparql::Node& node, const Table& players) {
  Table result(rows.width());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Value wanted = node.is_variable() ? rows[row][node.slot] : node.constant;
    for (const Value player : players.cells()) {
      if (wanted.is_bound() && wanted != player) continue;
      const std::span<Value> extended = result.add_row(rows[row]);
      if (node.is_variable()) extended[node.slot] = player;
    }
  }
  return result;
}

}  // namespace

EventDataset::EventDataset(const patterns::Shape& shape, std::span<const Value> nodes,
                           kb::Knowledge& knowledge, model::TermTable& terms)
    : role_(terms.iri(patterns::kRole)),
      event_node_role_(terms.iri(patterns::kEventNode)),
      subject_role_(terms.iri(patterns::kSubject)) {
  event_node_.add_row()[0] = nodes[shape.event_node];
  for (const auto [subject, predicate, object] : shape.triples) {
    const std::array triple{nodes[subject], nodes[predicate], nodes[object]};
    if (!std::ranges::all_of(triple, &Value::is_bound)) continue;
    triples_.add_row(triple);
    subjects_.add_row()[0] = nodes[subject];
  }
  triples_.remove_duplicates();
  subjects_.remove_duplicates();
  entailed_ = knowledge.with_event(triples_);
}

const Table* EventDataset::players(const TriplePattern& triple) const {
  if (triple.predicate.is_variable() || triple.predicate.constant != role_ || triple.object.is_variable())
    return nullptr;
  if (triple.object.constant == event_node_role_) return &event_node_;
  return triple.object.constant == subject_role_ ? &subjects_ : nullptr;
}

Table EventDataset::join(std::span<const TriplePattern> triples, const Table& input) const {
  Table rows = input;
  std::vector<TriplePattern> others;
  for (const TriplePattern& triple : triples) {
    if (const Table* nodes = players(triple)) {
      rows = joined(rows, triple.subject, *nodes);
    } else {
      others.push_back(triple);
    }
  }
  return others.empty() || rows.empty() ? rows : entailed_->default_graph().join(others, rows);
}

double EventDataset::estimate(const TriplePattern& triple, bool subject_known, bool object_known) const {
  const Table* nodes = players(triple);
  if (nodes == nullptr) return entailed_->default_graph().estimate(triple, subject_known, object_known);
  return subject_known ? 1 : static_cast<double>(nodes->size());
}

}  // namespace semcep::enrichment
