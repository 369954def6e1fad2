#include "cep/dealing.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace semcep::cep {
namespace {

using Place = Snapshot::Place;

class Dealer {
 public:
  explicit Dealer(const Snapshot& from) : from_(from) {}

  void deal(const std::function<Snapshot&(std::span<const model::Value>)>& home_of) {
    for (const Snapshot::Partition& partition : from_.partitions)
      partitions_.push_back(add(home_of(partition.key), &Snapshot::partitions, partition));
    for (Snapshot::Event event : from_.events) {
      Snapshot& home = follow(partitions_, event.partition);
      events_.push_back(add(home, &Snapshot::events, std::move(event)));
    }
    for (Snapshot::Node node : from_.nodes) {
      Snapshot& home = follow(events_, node.event);
      node.solutions = table_in(home, node.solutions);
      nodes_.push_back(add(home, &Snapshot::nodes, node));
    }
    link();
    for (Snapshot::Run run : from_.runs) {
      Snapshot& home = follow(nodes_, run.head);
      run.solutions = table_in(home, run.solutions);
      home.runs.push_back(run);
    }
    for (Place node : from_.negated) {
      Snapshot& home = follow(nodes_, node);
      home.negated.push_back(node);
    }
    for (Snapshot::PendingMatch match : from_.pending) {
      Snapshot& home = follow(nodes_, match.path);
      home.pending.push_back(std::move(match));
    }
    for (const Snapshot::Suppressed& each : from_.suppressed) home_of(each.key).suppressed.push_back(each);
  }

 private:
  // Where something has gone.
  struct Move {
    Snapshot* home = nullptr;
    Place place = 0;
  };

  template <class Item>
  static Move add(Snapshot& home, std::vector<Item> Snapshot::*items, Item item) {
    (home.*items).push_back(std::move(item));
    return {&home, (home.*items).size() - 1};
  }

  // Changes `place` to the new one.
  static Snapshot& follow(const std::vector<Move>& moves, Place& place) {
    if (place >= moves.size()) model::StateReader::fail();
    const Move move = moves[place];
    place = move.place;
    return *move.home;
  }

  // What refers to things that may have been dealt after it.
  void link() {
    for (const Move move : partitions_) {
      for (Snapshot::KeptMatch& kept : move.home->partitions[move.place].longest) {
        for (Place& event : kept.events) follow(events_, event);
      }
    }
    for (const Move move : nodes_) {
      Snapshot::Node& node = move.home->nodes[move.place];
      follow(nodes_, node.opener);
      for (Place* other : {&node.parent, &node.alternative}) {
        if (*other == 0) continue;
        follow(nodes_, --*other);
        ++*other;
      }
    }
  }

  // Partitions may share a table.
  Place table_in(Snapshot& home, Place table) {
    if (table == 0) return 0;
    if (table > from_.tables.size()) model::StateReader::fail();
    const auto [found, is_new] = tables_.try_emplace(std::pair(&home, table), home.tables.size() + 1);
    if (is_new) home.tables.push_back(from_.tables[table - 1]);
    return found->second;
  }

  const Snapshot& from_;
  std::vector<Move> partitions_;
  std::vector<Move> events_;
  std::vector<Move> nodes_;
  boost::unordered_flat_map<std::pair<Snapshot*, Place>, Place> tables_;
};

}  // namespace

void deal_partitions(const Snapshot& from,
                     const std::function<Snapshot&(std::span<const model::Value>)>& home_of) {
  Dealer(from).deal(home_of);
}

}  // namespace semcep::cep
