#include "reasoning/rules/inlets.h"

#include <algorithm>

#include "kb/knowledge.h"
#include "patterns/dependencies.h"

namespace semcep::reasoning {

using model::Value;
using Origin = patterns::Predicate::Origin;

Inlets::Inlets(World& world, const patterns::Reasoner& statement, const std::vector<std::size_t>& contexts)
    : world_(world), readers_(statement.sources.size()), counters_(statement.rules->contexts.size()) {
  for (const std::size_t context : contexts) {
    for (const patterns::Predicate& predicate : statement.rules->contexts[context].predicates) {
      if (predicate.origin != Origin::kEvents && predicate.origin != Origin::kEventTriples) continue;
      add_readers(
          predicate, context,
          readers_[std::ranges::find(statement.sources, *predicate.source) - statement.sources.begin()]);
    }
  }
}

void Inlets::add_readers(const patterns::Predicate& predicate, std::size_t context,
                         std::vector<Reader>& readers) {
  const patterns::Program& program = world_.surroundings.program;
  const std::vector<patterns::Stream::Member>& members = program.streams[predicate.source->stream].members;
  for (const std::size_t stream : patterns::streams_of(program, predicate.source->stream)) {
    Reader& reader = readers.emplace_back(Reader{stream, context, predicate.attributes});
    if (const auto member = std::ranges::find(members, stream, &patterns::Stream::Member::stream);
        member != members.end()) {
      for (std::size_t& attribute : reader.attributes) attribute = member->attributes[attribute];
    }
    if (predicate.origin == Origin::kEventTriples) {
      patterns::Stream mapped = program.streams[stream];
      if (predicate.mapping) mapped.mapping = predicate.mapping;
      reader.graphs = &graphs_.emplace_back(mapped, world_.surroundings.terms);
    }
    for (const Inlet& inlet : world_.program.inlets) {
      if (inlet.predicate == &predicate) reader.inlets.push_back(&inlet);
    }
  }
}

bool Inlets::take(const Input& input, const Arrival& arrival, Point point, bool is_same_event) {
  const bool counts = !world_.program.count_windows.empty();
  for (std::size_t context = 0; counts && !is_same_event && context < counters_.size(); ++context)
    counters_[context].has_counted = false;
  for (const Reader& reader : readers_[arrival.source]) {
    if (reader.stream != arrival.stream) continue;
    if (counts && !std::exchange(counters_[reader.context].has_counted, true)) count(reader.context, point);
    if (reader.graphs != nullptr) {
      take_triples(reader, input, arrival, point);
      continue;
    }
    row_.clear();
    for (const std::size_t attribute : reader.attributes)
      row_.push_back(input.batches[arrival.stream].columns[attribute][arrival.row]);
    put(reader, point);
  }
  return !readers_[arrival.source].empty();
}

void Inlets::take_triples(const Reader& reader, const Input& input, const Arrival& arrival, Point point) {
  row_.clear();
  for (const std::vector<Value>& column : input.batches[arrival.stream].columns)
    row_.push_back(column[arrival.row]);
  row_.push_back(Value::integer(input.events_before[arrival.stream] + arrival.row));
  std::vector<patterns::Filler> fillers;
  model::Table triples;
  const patterns::EventGraph graph = reader.graphs->read(row_, fillers);
  reader.graphs->list_triples(graph, fillers, triples);
  reader.graphs->limit_memory();
  const sparql::TriplePattern any{{0}, {1}, {2}};
  if (kb::Knowledge& knowledge = world_.surroundings.knowledge; knowledge.ontology() != nullptr)
    triples = knowledge.with_consequences(triples, {&any, 1});
  for (std::size_t triple = 0; triple < triples.size(); ++triple) {
    row_.assign(triples[triple].begin(), triples[triple].end());
    put(reader, point);
  }
}

// A relation reads as many of these terms as it has columns.
void Inlets::put(const Reader& reader, Point point) {
  row_.push_back(Value::integer(point));
  row_.push_back(Value::integer(counters_[reader.context].events));
  for (const Inlet* inlet : reader.inlets)
    world_.facts[inlet->relation].put(
        row_.data(), inlet->kind == Inlet::Kind::kCounted ? kAlways : later(point, inlet->length));
}

// Events are numbered from 1.
void Inlets::count(std::size_t context, Point point) {
  const std::int64_t number = ++counters_[context].events;
  for (const Inlet& inlet : world_.program.inlets) {
    if (inlet.context == context && inlet.kind == Inlet::Kind::kCounted)
      drop_event(inlet.relation, number - inlet.length, point);
  }
  for (const CountWindow& window : world_.program.count_windows) {
    if (window.context != context) continue;
    Facts& events = world_.facts[window.events];
    events.put(std::array{Value::integer(point), Value::integer(number)}.data(), kAlways);
    drop_event(window.events, number - window.length, point);
    const Value first = Value::integer(number - window.length + 1);
    const Value oldest =
        number < window.length ? Value::integer(world_.start) : *events[events.index({1}).first(&first)];
    world_.facts[window.oldest].end_all(point);
    world_.facts[window.oldest].put(&oldest, kAlways);
  }
}

void Inlets::drop_event(RelationId relation, std::int64_t number, Point point) {
  Facts& facts = world_.facts[relation];
  const Facts::Index& by_number = facts.index({facts.width() - 1});
  const Value key = Value::integer(number);
  for (RowId id = by_number.first(&key); id != kNoRow; id = by_number.next(id)) facts.set(id, point - 1);
}

void Inlets::mark(model::LiveTerms& live) const {
  for (const patterns::EventGraphs& graphs : graphs_) graphs.mark(live);
}

void Inlets::save(model::StateWriter& out) const {
  for (const Counter& counter : counters_) out.integer(counter.events);
}

void Inlets::restore(model::StateReader& in) {
  for (Counter& counter : counters_) counter.events = in.integer();
}

}  // namespace semcep::reasoning
