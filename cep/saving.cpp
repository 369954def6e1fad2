#include "cep/saving.h"

#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>

#include "cep/partition_hash.h"

namespace semcep::cep {
namespace {

using Place = Snapshot::Place;

class Saver {
 public:
  Saver(const Holdings& holdings, const Wiring& wiring, Snapshot& snapshot)
      : holdings_(holdings), wiring_(wiring), snapshot_(snapshot) {}

  void save() {
    holdings_.pools.events.for_each_in_use([&](const Event& event) { add(event); });
    for (const auto& [partition, place] : partitions_) add_longest(*partition, snapshot_.partitions[place]);
    const Place first_node = snapshot_.nodes.size();
    holdings_.pools.nodes.for_each_in_use(
        [&](const Node& node) { nodes_.emplace(&node, first_node + nodes_.size()); });
    holdings_.pools.nodes.for_each_in_use([&](const Node& node) { add(node); });
    holdings_.pools.runs.for_each_in_use([&](const Run& run) {
      snapshot_.runs.push_back({nodes_.at(run.head.get()), place_of(run.solutions), run.state});
    });
    holdings_.pools.matches.for_each_in_use([&](const Match& match) {
      const Event& last = *match.path->event;
      if (last.sequence > last.partition->consumed && !match.solutions.empty())
        snapshot_.pending.push_back({nodes_.at(match.path.get()), match.time, match.solutions});
    });
    for (const Node* node : holdings_.finisher.remembered()) snapshot_.negated.push_back(nodes_.at(node));
    if (const Suppressor* suppressor = holdings_.finisher.suppressor()) suppressor->save(snapshot_);
  }

 private:
  void add(const Event& event) {
    const auto [partition, is_new] =
        partitions_.try_emplace(event.partition.get(), snapshot_.partitions.size());
    if (is_new) snapshot_.partitions.push_back({event.partition->key, event.partition->events});
    events_.emplace(event.sequence, snapshot_.events.size());
    std::vector<model::Value> attributes(event.attributes.size());
    for (const std::size_t column : wiring_.read(event.stream)) attributes[column] = event.attributes[column];
    snapshot_.events.push_back({partition->second, event.time, event.sequence, event.stream, event.number,
                                event.ordinal, std::move(attributes)});
  }

  void add_longest(const Partition& partition, Snapshot::Partition& saved) const {
    for (const Partition::KeptMatch& kept : partition.longest) {
      saved.longest.push_back({kept.end, kept.events.size()});
      for (const Sequence sequence : kept.events) {
        if (events_.contains(sequence)) saved.longest.back().events.push_back(events_.at(sequence));
      }
    }
  }

  void add(const Node& node) {
    const auto place_after = [&](const Ref<Node>& other) { return other ? nodes_.at(other.get()) + 1 : 0; };
    // A table may have come along for the sake of a filter, and then depends on the plan.
    const bool has_outputs = !holdings_.machine.conditions.steps[node.step].outputs.empty();
    snapshot_.nodes.push_back({events_.at(node.event->sequence), node.step, node.length,
                               nodes_.at(node.opener), has_outputs ? place_of(node.solutions) : 0,
                               place_after(node.parent), place_after(node.alternative), node.start,
                               node.best_start});
  }

  Place place_of(const model::SharedTable& table) {
    if (!table) return 0;
    const auto [found, is_new] = tables_.try_emplace(table.get(), snapshot_.tables.size() + 1);
    if (is_new) snapshot_.tables.push_back(table);
    return found->second;
  }

  const Holdings& holdings_;
  const Wiring& wiring_;
  Snapshot& snapshot_;
  boost::unordered_flat_map<const Partition*, Place> partitions_;
  boost::unordered_flat_map<Sequence, Place> events_;
  boost::unordered_flat_map<const Node*, Place> nodes_;
  boost::unordered_flat_map<const model::Table*, Place> tables_;
};

const auto& checked(const auto& items, Place place) {
  if (place >= items.size()) model::StateReader::fail();
  return items[place];
}

// What belongs to the partitions of other detectors stays null.
class Restorer {
 public:
  Restorer(const Holdings& holdings, const Wiring& wiring, const Snapshot& snapshot)
      : holdings_(holdings), wiring_(wiring), snapshot_(snapshot) {}

  void restore() {
    for (const Snapshot::Partition& saved : snapshot_.partitions) partitions_.push_back(make(saved));
    for (const Snapshot::Event& saved : snapshot_.events) events_.push_back(make(saved));
    for (const Snapshot::Node& saved : snapshot_.nodes) nodes_.push_back(make(saved));
    for (Place place = 0; place < nodes_.size(); ++place) {
      if (nodes_[place]) link(*nodes_[place], snapshot_.nodes[place]);
    }
    for (const Snapshot::Run& run : snapshot_.runs) {
      const std::size_t width = checked(holdings_.machine.states, run.state).columns.all.size();
      if (const Ref<Node>& head = checked(nodes_, run.head))
        holdings_.runs.add(head, table_at(run.solutions, width), run.state);
    }
    for (const Snapshot::PendingMatch& match : snapshot_.pending) {
      if (const Ref<Node>& path = checked(nodes_, match.path))
        holdings_.finisher.resume_waiting(path, match.solutions, match.deadline);
    }
    restore_negated();
    restore_suppressed();
  }

 private:
  [[nodiscard]] bool is_own(std::span<const model::Value> key) const {
    return wiring_.is_own(partition_hash(key, holdings_.terms));
  }

  [[nodiscard]] model::SharedTable table_at(Place place, std::size_t width) const {
    model::SharedTable table = place == 0 ? nullptr : checked(snapshot_.tables, place - 1);
    if (table && table->width() < width) model::StateReader::fail();
    return table;
  }

  Ref<Partition> make(const Snapshot::Partition& saved) {
    if (!is_own(saved.key)) return {};
    Ref<Partition> partition(holdings_.partitions.find_or_add(saved.key));
    partition->events = saved.events;
    for (const Snapshot::KeptMatch& kept : saved.longest) {
      // An event that is gone still counts, but is in no later match.
      std::vector<Sequence> events(kept.size - std::min(kept.size, kept.events.size()));
      for (const Place event : kept.events) events.push_back(checked(snapshot_.events, event).sequence);
      partition->longest.push_back({kept.end, std::move(events)});
    }
    return partition;
  }

  Ref<Event> make(const Snapshot::Event& saved) {
    const Ref<Partition>& partition = checked(partitions_, saved.partition);
    if (!partition) return {};
    Ref<Event> event = holdings_.pools.events.take();
    event->time = saved.time;
    event->sequence = saved.sequence;
    event->stream = saved.stream;
    event->number = saved.number;
    event->ordinal = saved.ordinal;
    event->place = OuterWindow(holdings_.machine.event.window).counts_events() ? saved.ordinal : saved.time;
    event->partition = partition;
    event->attributes = saved.attributes;
    return event;
  }

  Ref<Node> make(const Snapshot::Node& saved) {
    const Ref<Event>& event = checked(events_, saved.event);
    if (!event) return {};
    const model::SharedTable solutions =
        table_at(saved.solutions, checked(holdings_.machine.conditions.steps, saved.step).outputs.size());
    return make_node(holdings_.pools.nodes, event,
                     {saved.step, &solutions, wiring_.columns(saved.step, event->stream)});
  }

  void link(Node& node, const Snapshot::Node& saved) const {
    node.length = static_cast<std::uint32_t>(saved.length);
    node.opener = checked(nodes_, saved.opener).get();
    if (saved.parent != 0) node.parent = checked(nodes_, saved.parent - 1);
    if (saved.alternative != 0) node.alternative = checked(nodes_, saved.alternative - 1);
    node.start = saved.start;
    node.best_start = saved.best_start;
  }

  void restore_negated() const {
    std::vector<Node*> own;
    for (const Place place : snapshot_.negated) {
      if (const Ref<Node>& node = checked(nodes_, place)) own.push_back(node.get());
    }
    std::ranges::sort(own, {}, [](const Node* node) { return node->event->sequence; });
    for (Node* node : own) holdings_.finisher.remember(Ref<Node>(node));
  }

  void restore_suppressed() const {
    Suppressor* const suppressor = holdings_.finisher.suppressor();
    const std::size_t of_partition = holdings_.machine.event.steps.front().partition.size();
    for (const Snapshot::Suppressed& saved : snapshot_.suppressed) {
      if (suppressor == nullptr || saved.key.size() < of_partition) model::StateReader::fail();
      if (is_own(std::span(saved.key).first(of_partition))) suppressor->restore(saved);
    }
  }

  const Holdings& holdings_;
  const Wiring& wiring_;
  const Snapshot& snapshot_;
  std::vector<Ref<Partition>> partitions_;
  std::vector<Ref<Event>> events_;
  std::vector<Ref<Node>> nodes_;
};

}  // namespace

void save_holdings(const Holdings& holdings, const Wiring& wiring, Snapshot& snapshot) {
  Saver(holdings, wiring, snapshot).save();
}

void restore_holdings(const Holdings& holdings, const Wiring& wiring, const Snapshot& snapshot) {
  Restorer(holdings, wiring, snapshot).restore();
}

}  // namespace semcep::cep
