// The match graph. A node is one event taken by one step, and points to the nodes before it, so that runs
// with a common start share it. Under ALL, runs with the same future are chained as alternatives and extended
// as one; a path from a node back to a first one is then a match.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cep/detector.h"
#include "cep/pool.h"
#include "model/table.h"
#include "patterns/automaton.h"

namespace semcep::cep {

// Counts a statement's events from 1, in their order.
using Sequence = std::uint64_t;

// It exists only while one of its events is held; its count of events means nothing beyond that.
struct Partition : Pooled<Partition> {
  struct KeptMatch {
    model::Time end = 0;
    std::vector<Sequence> events;
  };

  std::vector<model::Value> key;
  std::uint64_t hash = 0;
  std::int64_t events = 0;
  Sequence consumed = 0;           // runs and matches that end here or earlier are dropped
  std::vector<KeptMatch> longest;  // those that may still outdo a pending match

  void clear() { longest.clear(); }
};

struct Event : Pooled<Event> {
  model::Time time = 0;
  Sequence sequence = 0;
  std::size_t stream = 0;
  std::int64_t number = 0;   // in its stream
  std::int64_t ordinal = 0;  // in its partition
  std::int64_t place = 0;    // in the unit of the outer window: its time or its ordinal
  Ref<Partition> partition;
  std::vector<model::Value> attributes;  // only those that are read mean anything

  void clear() { partition.reset(); }
};

struct Node : Pooled<Node> {
  Ref<Event> event;
  model::SharedTable solutions;                       // of the step's own block
  const std::vector<std::size_t>* columns = nullptr;  // as in its Offer
  std::uint32_t step = 0;
  std::uint32_t length = 0;      // of the path that ends here
  Ref<Node> parent;              // with its alternatives
  const Node* opener = nullptr;  // the first of the step's unbroken repetitions that end here
  Ref<Node> alternative;
  std::int64_t start = 0;       // the latest place at which a path to this node starts
  std::int64_t best_start = 0;  // the same over its alternatives too

  [[nodiscard]] model::Value attribute(std::size_t number) const {
    return event->attributes[columns == nullptr ? number : (*columns)[number]];
  }

  void clear() {
    event.reset();
    solutions.reset();
    parent.reset();
    alternative.reset();
  }
};

// A node that waits for more events.
struct Run : Pooled<Run> {
  Ref<Node> head;
  model::SharedTable solutions;  // cut down to the variables that later steps read
  std::size_t state = 0;
  std::uint64_t look = 0;    // the latest look into an index that met it
  Sequence extended_by = 0;  // the latest event to do so

  // Of the head, so that a run is seen to have ended without a walk to its event.
  const Partition* partition = nullptr;
  std::int64_t best_start = 0;
  Sequence sequence = 0;
  std::int64_t ordinal = 0;

  void set_head(const Ref<Node>& node) {
    head = node;
    partition = node->event->partition.get();
    best_start = node->best_start;
    sequence = node->event->sequence;
    ordinal = node->event->ordinal;
  }
  void clear() {
    head.reset();
    solutions.reset();
    extended_by = 0;
  }
};

// A path without alternatives that completes the pattern.
struct Match : Pooled<Match> {
  Ref<Node> path;
  model::Table solutions;
  model::Time time = 0;  // of its last event, or its deadline

  void clear() { path.reset(); }
};

// A node with no parent.
inline Ref<Node> make_node(Pool<Node>& pool, const Ref<Event>& event, const Offer& offer) {
  Ref<Node> node = pool.take();
  node->event = event;
  if (offer.solutions != nullptr) node->solutions = *offer.solutions;
  node->columns = offer.columns;
  node->step = static_cast<std::uint32_t>(offer.step);
  node->length = 1;
  node->opener = node.get();
  node->start = node->best_start = event->place;
  return node;
}

// Puts a node that has no parent after `parent`, which may be null.
inline Ref<Node> after(const Ref<Node>& parent, Ref<Node> node) {
  if (!parent) return node;
  node->parent = parent;
  node->length = parent->length + 1;
  if (parent->step == node->step) node->opener = parent->opener;
  node->start = node->best_start = parent->best_start;
  return node;
}

// The event and step of `original` after `parent`, which may be null.
inline Ref<Node> copy_after(const Ref<Node>& parent, const Node& original) {
  return after(parent, make_node(*original.pool, original.event,
                                 {original.step, &original.solutions, original.columns}));
}

// The nearest node before the step's unbroken repetitions.
inline const Node* previous_stretch(const Node* node) { return node->opener->parent.get(); }

inline const Node* latest_of(const Node* path, std::size_t step) {
  while (path != nullptr && path->step != step) path = previous_stretch(path);
  return path;
}

const Event& first_event(const Node& path);

// The nodes of one path, first to last.
using Trail = std::span<const Node* const>;

// With `step`, those of that step alone.
void list_nodes(const Node& path, std::vector<const Node*>& nodes);
void list_nodes(const Node& path, std::size_t step, std::vector<const Node*>& nodes);

// The first and last event that a path gives to some steps; both null if it gives them none.
struct Extent {
  const Event* first = nullptr;
  const Event* last = nullptr;

  explicit operator bool() const { return first != nullptr; }
};
Extent extent_of(const Node& path, patterns::StepRange steps);

// Visits the Trail of each path to `node` that starts at `earliest` or later. Alternatives are of one length,
// and `trail` has room for it.
void for_each_path(const Node& node, std::int64_t earliest, std::span<const Node*> trail, const auto& visit) {
  trail[node.length - 1] = &node;
  if (!node.parent) visit(Trail(trail));
  for (const Node* before = node.parent.get(); before != nullptr && before->best_start >= earliest;
       before = before->alternative.get()) {
    if (before->start < earliest) continue;
    if (before->parent) {
      for_each_path(*before, earliest, trail, visit);
    } else {
      trail.front() = before;
      visit(Trail(trail));
    }
  }
}

// Drops the alternatives that all start before `earliest`, and returns how many remain.
std::size_t trim_alternatives(Node& head, std::int64_t earliest);

}  // namespace semcep::cep
