#include "cep/snapshot.h"

#include <algorithm>
#include <tuple>

namespace semcep::cep {
namespace {

// The two directions of one description of the format.
struct Writing {
  model::StateWriter& out;

  void field(std::size_t number) const { out.number(number); }
  void field(std::int64_t integer) const { out.integer(integer); }
  void field(const std::vector<model::Value>& values) const { out.values(values); }
  void field(const model::Table& table) const { out.table(table); }
  void field(const model::SharedTable& table) const { out.table(*table); }
  void size_of(const auto& items) const { out.number(items.size()); }
};

struct Reading {
  model::StateReader& in;

  void field(std::size_t& number) const { number = in.number(); }
  void field(std::int64_t& integer) const { integer = in.integer(); }
  void field(std::vector<model::Value>& values) const { values = in.values(); }
  void field(model::Table& table) const { table = in.table(); }
  void field(model::SharedTable& table) const { table = std::make_shared<model::Table>(in.table()); }
  void size_of(auto& items) const { items.resize(in.count()); }
};

void transfer(auto& snapshot, const auto& way) {
  const auto fields = [&](auto&... each) { (way.field(each), ...); };
  const auto list = [&](auto& items, const auto& transfer_item) {
    way.size_of(items);
    for (auto& item : items) transfer_item(item);
  };
  list(snapshot.partitions, [&](auto& partition) {
    fields(partition.key, partition.events);
    list(partition.longest, [&](auto& kept) {
      fields(kept.end, kept.size);
      list(kept.events, fields);
    });
  });
  list(snapshot.events, [&](auto& event) {
    fields(event.partition, event.time, event.sequence, event.stream, event.number, event.ordinal,
           event.attributes);
  });
  list(snapshot.tables, fields);
  list(snapshot.nodes, [&](auto& node) {
    fields(node.event, node.step, node.length, node.opener, node.solutions, node.parent, node.alternative,
           node.start, node.best_start);
  });
  list(snapshot.runs, [&](auto& run) { fields(run.head, run.solutions, run.state); });
  list(snapshot.negated, fields);
  list(snapshot.pending, [&](auto& match) { fields(match.path, match.deadline, match.solutions); });
  list(snapshot.suppressed, [&](auto& suppressed) { fields(suppressed.key, suppressed.until); });
}

}  // namespace

void Snapshot::renumber(bool are_of_one_detector) {
  std::vector<Event*> order;
  order.reserve(events.size());
  for (Event& event : events) order.push_back(&event);
  std::ranges::sort(order, {}, [&](const Event* event) {
    return std::tuple(event->time, are_of_one_detector ? event->sequence : event->stream, event->number);
  });
  for (std::uint64_t sequence = 0; Event * event : order) event->sequence = ++sequence;
}

void Snapshot::write(model::StateWriter& out) const { transfer(*this, Writing{out}); }

Snapshot Snapshot::read(model::StateReader& in) {
  Snapshot snapshot;
  transfer(snapshot, Reading{in});
  return snapshot;
}

}  // namespace semcep::cep
