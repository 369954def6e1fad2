#pragma once

#include "cep/graph.h"

namespace semcep::cep {

// All that one detector holds. Each pool's objects refer only to those of the pools before it.
struct Pools {
  // About what pooled objects bring about in vectors and indexes.
  static constexpr std::size_t kBytesOfAttributes = 8 * sizeof(model::Value);
  static constexpr std::size_t kBytesOfExtension = 32;
  static constexpr std::size_t kBytesOfIndex = 128;
  static constexpr std::size_t kBytesOfListing = 256;

  explicit Pools(model::Budget& budget) : account(budget) {}

  void mark(model::LiveTerms& live) const {
    partitions.for_each_in_use([&](const Partition& partition) { live.keep(partition.key); });
    events.for_each_in_use([&](const Event& event) { live.keep(event.attributes); });
    nodes.for_each_in_use([&](const Node& node) { live.keep(model::rows_of(node.solutions).cells()); });
    runs.for_each_in_use([&](const Run& run) { live.keep(model::rows_of(run.solutions).cells()); });
    matches.for_each_in_use([&](const Match& match) { live.keep(match.solutions.cells()); });
  }

  model::Account account;
  Pool<Partition> partitions{account, kBytesOfAttributes};
  Pool<Event> events{account, kBytesOfAttributes};
  Pool<Node> nodes{account, kBytesOfExtension};
  Pool<Run> runs{account, kBytesOfIndex};
  Pool<Match> matches{account, kBytesOfListing};
};

}  // namespace semcep::cep
