#include "sparql/evaluation/paths.h"

#include <algorithm>
#include <array>
#include <utility>

namespace semcep::sparql {
namespace {

using model::Table;
using model::Value;

// The columns of a table of pairs, and of the requests that fill one.
constexpr Slot kStart = 0;
constexpr Slot kEnd = 1;
constexpr Slot kProperty = 2;
constexpr std::array<Slot, 2> kPair{kStart, kEnd};

void add_pair(Table& pairs, Value start, Value end) { pairs.add_row(std::array{start, end}); }

RowSet distinct_terms(const Table& pairs, Slot column) {
  RowSet terms(1);
  for (std::size_t row = 0; row < pairs.size(); ++row) terms.add(pairs[row][column]);
  return terms;
}

// The triples that leave `starts`, as rows of start, end and, if `property` is unbound, property.
Table links(Value property, PathEnds starts, bool forwards, const Graph& graph) {
  Table input(property.is_bound() ? 2 : 3, starts ? starts->size() : 1);
  if (input.empty()) return input;
  for (std::size_t row = 0; starts && row < starts->size(); ++row) input[row][kStart] = (*starts)[row];
  const TriplePattern triple{.subject = {forwards ? kStart : kEnd},
                             .predicate = {property.is_bound() ? kNoSlot : kProperty, property},
                             .object = {forwards ? kEnd : kStart}};
  return graph.join({&triple, 1}, input);
}

// The part of a relation that has been fetched, for walking in memory.
class Network {
 public:
  std::size_t add_node(Value term) {
    const std::size_t node = nodes_.add(term);
    neighbours_.resize(nodes_.size());
    return node;
  }

  void add_edges(const Table& pairs) {
    for (std::size_t row = 0; row < pairs.size(); ++row) {
      const std::size_t start = add_node(pairs[row][kStart]);
      const std::size_t end = add_node(pairs[row][kEnd]);
      neighbours_[start].push_back(end);
    }
  }

  void reverse() {
    std::vector<RowNumbers> reversed(neighbours_.size());
    for (std::size_t start = 0; start < neighbours_.size(); ++start) {
      for (const std::size_t end : neighbours_[start]) reversed[end].push_back(start);
    }
    neighbours_ = std::move(reversed);
  }

  // In the order in which they were added.
  [[nodiscard]] std::span<const Value> terms() const { return nodes_.rows().cells(); }

  // Visits each origin with every term that it reaches, once.
  void walk(std::span<const Value> origins, bool reach_themselves, const auto& visit) const {
    RowNumbers last_walk(nodes_.size(), origins.size());
    RowNumbers stack;
    for (std::size_t walk = 0; walk < origins.size(); ++walk) {
      const auto origin = nodes_.find(origins[walk]);
      if (!origin) continue;
      if (reach_themselves) {
        stack.assign(1, *origin);
      } else {
        stack = neighbours_[*origin];
      }
      while (!stack.empty()) {
        const std::size_t node = stack.back();
        stack.pop_back();
        if (std::exchange(last_walk[node], walk) == walk) continue;
        visit(origins[walk], terms()[node]);
        stack.insert(stack.end(), neighbours_[node].begin(), neighbours_[node].end());
      }
    }
  }

 private:
  RowSet nodes_{1};
  std::vector<RowNumbers> neighbours_;
};

// Follows paths in one direction. `goals`, if given, are the only ends that are of interest.
class Traveller {
 public:
  Traveller(const Graph& graph, bool forwards) : graph_(graph), forwards_(forwards) {}

  [[nodiscard]] Table follow(const Path& path, PathEnds starts, PathEnds goals = {}) const {
    switch (path.op) {
      case Path::Op::kLink: return links(path.iri, starts, forwards_, graph_);
      case Path::Op::kInverse: return Traveller(graph_, !forwards_).follow(path.parts.front(), starts, goals);
      case Path::Op::kSequence: return sequence(path, starts);
      case Path::Op::kAlternative: return alternative(path, starts, goals);
      case Path::Op::kNegated: return negated(path, starts);
      case Path::Op::kZeroOrOne: return zero_or_one(path, starts);
      default: return closure(path, starts, goals);
    }
  }

 private:
  [[nodiscard]] Table sequence(const Path& path, PathEnds starts) const {
    const auto part = [&](std::size_t i) -> const Path& {
      return path.parts[forwards_ ? i : path.parts.size() - 1 - i];
    };
    Table pairs = follow(part(0), starts);
    for (std::size_t i = 1; i < path.parts.size(); ++i) {
      const Table steps = follow(part(i), distinct_terms(pairs, kEnd).rows().cells());
      const RowIndex by_start = index_by(steps, {&kStart, 1});
      Table longer(2);
      for (std::size_t row = 0; row < pairs.size(); ++row) {
        for (const std::size_t step : by_start.find(pairs[row].subspan(kEnd)))
          add_pair(longer, pairs[row][kStart], steps[step][kEnd]);
      }
      pairs = std::move(longer);
    }
    return pairs;
  }

  [[nodiscard]] Table alternative(const Path& path, PathEnds starts, PathEnds goals) const {
    Table pairs(2);
    for (const Path& part : path.parts) append(pairs, follow(part, starts, goals));
    return pairs;
  }

  [[nodiscard]] Table negated(const Path& path, PathEnds starts) const {
    Table triples = links({}, starts, forwards_, graph_);
    keep_rows(triples, [&](std::size_t row) {
      return std::ranges::find(path.parts, triples[row][kProperty], &Path::iri) == path.parts.end();
    });
    Table pairs = columns_of(triples, kPair);
    pairs.remove_duplicates();
    return pairs;
  }

  [[nodiscard]] Table zero_or_one(const Path& path, PathEnds starts) const {
    Table pairs = follow(path.parts.front(), starts);
    const RowSet all = starts ? RowSet(1) : graph_nodes({}, graph_);
    for (const Value term : starts.value_or(all.rows().cells())) add_pair(pairs, term, term);
    pairs.remove_duplicates();
    return pairs;
  }

  // Fetches all that `starts` reach. No term is asked about twice, however many of them reach it.
  [[nodiscard]] Network explore(const Path& step, std::span<const Value> starts) const {
    Network network;
    for (const Value start : starts) network.add_node(start);
    for (std::size_t asked = 0; asked < network.terms().size();) {
      const std::span<const Value> frontier = network.terms().subspan(asked);
      asked += frontier.size();
      network.add_edges(follow(step, frontier));
    }
    return network;
  }

  [[nodiscard]] Network fetch_whole(const Path& step, bool with_all_nodes) const {
    Network network;
    network.add_edges(follow(step, {}));
    const RowSet nodes = with_all_nodes ? graph_nodes({}, graph_) : RowSet(1);
    for (const Value term : nodes.rows().cells()) network.add_node(term);
    return network;
  }

  [[nodiscard]] Table closure(const Path& path, PathEnds starts, PathEnds goals) const {
    const bool reflexive = path.op == Path::Op::kZeroOrMore;
    Network network =
        starts ? explore(path.parts.front(), *starts) : fetch_whole(path.parts.front(), reflexive);
    const std::span<const Value> origins = starts.value_or(network.terms());
    RowSet wanted(1);
    const auto want = [&wanted](std::span<const Value> terms) {
      for (const Value term : terms) wanted.add(term);
    };
    Table pairs(2);
    if (goals && goals->size() < origins.size()) {  // fewer walks from the other side
      want(origins);
      network.reverse();
      network.walk(*goals, reflexive, [&](Value goal, Value origin) {
        if (wanted.find(origin)) add_pair(pairs, origin, goal);
      });
    } else {
      if (goals) want(*goals);
      network.walk(origins, reflexive, [&](Value origin, Value end) {
        if (!goals || wanted.find(end)) add_pair(pairs, origin, end);
      });
    }
    return pairs;
  }

  const Graph& graph_;
  bool forwards_;
};

}  // namespace

Table path_pairs(const Path& path, PathEnds subjects, PathEnds objects, const Graph& graph) {
  if (subjects || !objects) return Traveller(graph, true).follow(path, subjects, objects);
  return columns_of(Traveller(graph, false).follow(path, objects), std::array{kEnd, kStart});
}

bool may_be_empty(const Path& path) {
  switch (path.op) {
    case Path::Op::kLink:
    case Path::Op::kNegated: return false;
    case Path::Op::kZeroOrMore:
    case Path::Op::kZeroOrOne: return true;
    case Path::Op::kAlternative: return std::ranges::any_of(path.parts, may_be_empty);
    default: return std::ranges::all_of(path.parts, may_be_empty);
  }
}

RowSet graph_nodes(PathEnds terms, const Graph& graph) {
  Table triples = links({}, terms, true, graph);
  RowSet nodes = distinct_terms(triples, kStart);
  if (terms) {
    std::vector<Value> others;
    std::ranges::copy_if(*terms, std::back_inserter(others), [&](Value term) { return !nodes.find(term); });
    triples = links({}, others, false, graph);
  }
  for (std::size_t row = 0; row < triples.size(); ++row) nodes.add(triples[row][terms ? kStart : kEnd]);
  return nodes;
}

}  // namespace semcep::sparql
