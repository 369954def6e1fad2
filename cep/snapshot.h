// The state of a statement as plain data, in which everything refers to everything else by its place. It does
// not depend on the plan, nor on how the partitions were dealt to detectors.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/state.h"

namespace semcep::cep {

struct Snapshot {
  // Counted from 1 where 0 stands for none.
  using Place = std::size_t;

  struct KeptMatch {
    model::Time end = 0;
    std::size_t size = 0;
    std::vector<Place> events;  // those that are still held
  };
  struct Partition {
    std::vector<model::Value> key;
    std::int64_t events = 0;
    std::vector<KeptMatch> longest;
  };
  struct Event {
    Place partition = 0;
    model::Time time = 0;
    std::uint64_t sequence = 0;
    std::size_t stream = 0;
    std::int64_t number = 0;
    std::int64_t ordinal = 0;
    std::vector<model::Value> attributes;
  };
  struct Node {
    Place event = 0;
    std::size_t step = 0;
    std::size_t length = 0;
    Place opener = 0;
    Place solutions = 0;  // from 1, as are the next two
    Place parent = 0;
    Place alternative = 0;
    std::int64_t start = 0;
    std::int64_t best_start = 0;
  };
  struct Run {
    Place head = 0;
    Place solutions = 0;  // from 1
    std::size_t state = 0;
  };
  struct PendingMatch {
    Place path = 0;
    model::Time deadline = 0;
    model::Table solutions;
  };
  struct Suppressed {
    std::vector<model::Value> key;  // starts with that of the partition
    model::Time until = 0;
  };

  // Gives the events the sequence numbers 1 to n. Those of several detectors are ordered by time, stream and
  // number.
  void renumber(bool are_of_one_detector);

  void write(model::StateWriter& out) const;
  static Snapshot read(model::StateReader& in);

  std::vector<Partition> partitions;
  std::vector<Event> events;
  std::vector<model::SharedTable> tables;
  std::vector<Node> nodes;
  std::vector<Run> runs;
  std::vector<Place> negated;  // nodes
  std::vector<PendingMatch> pending;
  std::vector<Suppressed> suppressed;
};

// What a detector has to be told about the streams that feed it, to save and restore their events.
struct Wiring {
  std::function<const std::vector<std::size_t>&(std::size_t stream)> read;  // as in Arrivals
  std::function<const std::vector<std::size_t>*(std::size_t step, std::size_t stream)>
      columns;  // as in Offer
  std::function<bool(std::uint64_t partition_hash)> is_own;
};

}  // namespace semcep::cep
