#include "kb/store/quad_eraser.h"

#include <algorithm>
#include <map>
#include <utility>

#include "kb/store/index.h"
#include "kb/store/sorter.h"
#include "kb/store/statistics.h"

namespace semcep::kb {
namespace {

using Records = std::vector<Record>;

void remove_from(const Transaction& transaction, const Order& order, Records records, auto on_removed) {
  for (Record& record : records) record.triple = order.arrange(record.triple);
  sort_records(records);
  IndexWriter index(transaction, order.table);
  for (const Record& record : records) {
    if (const auto shared = index.remove(record)) on_removed(record, *shared);
  }
  index.finish();
}

// Returns those that were there. A triple that leaves none with the same first two ids takes a pair with it.
Records remove_records(const Transaction& transaction, Records records) {
  std::map<Id, Counts> losses;
  Counts& whole = losses[kNoId];
  Records removed;
  remove_from(transaction, kSpo, std::move(records), [&](const Record& record, std::size_t shared) {
    removed.push_back(record);
    if (record.graph != kUnionGraph) return;
    Counts& predicate = losses[record.triple[1]];
    ++whole.triples;
    ++predicate.triples;
    if (shared < 1) ++whole.subjects;
    if (shared < 2) ++predicate.subjects;
  });
  remove_from(transaction, kOsp, removed, [&](const Record& record, std::size_t shared) {
    if (record.graph == kUnionGraph && shared < 1) ++whole.objects;
  });
  remove_from(transaction, kPos, removed, [&](const Record& record, std::size_t shared) {
    if (record.graph == kUnionGraph && shared < 2) ++losses[record.triple[0]].objects;
  });
  Statistics statistics(transaction);
  for (const auto& [predicate, loss] : losses) {
    if (loss.triples > 0) statistics.subtract(predicate, loss);
  }
  return removed;
}

std::vector<Triple> distinct_triples(const Records& records) {
  std::vector<Triple> triples(records.size());
  std::ranges::transform(records, triples.begin(), &Record::triple);
  std::ranges::sort(triples);
  triples.erase(std::ranges::unique(triples).begin(), triples.end());
  return triples;
}

// Where the ascending `triples` are, in a store with named graphs. Each side skips ahead to the other.
Records places_of(const Transaction& transaction, const std::vector<Triple>& triples) {
  Records places;
  if (triples.empty()) return places;
  for (auto graph = first_graph(transaction, kUnnamedGraph); graph;
       graph = first_graph(transaction, *graph + 1)) {
    IndexReader index(transaction, kSpo.table, *graph);
    for (auto wanted = triples.begin(); wanted != triples.end();) {
      const std::span<const Triple> stored = index.from(*wanted);
      if (stored.empty()) break;
      wanted = std::lower_bound(wanted, triples.end(), stored.front());
      if (wanted != triples.end() && *wanted == stored.front()) places.push_back({*graph, *wanted++});
    }
  }
  return places;
}

// Hands over all records of the graphs, in pieces of bounded size, to be removed.
void drain(const Transaction& transaction, const std::vector<Id>& graphs, auto remove) {
  constexpr std::size_t kPieceSize = std::size_t{1} << 22;
  Records piece;
  for (const Id graph : graphs) {
    for (Triple low{};;) {
      {
        IndexReader index(transaction, kSpo.table, graph);
        const std::span<const Triple> stored = index.from(low);
        if (stored.empty()) break;
        for (const Triple& triple : stored) piece.push_back({graph, triple});
        low = {stored.back()[0], stored.back()[1], stored.back()[2] + 1};
      }
      if (piece.size() >= kPieceSize) remove(std::exchange(piece, {}));
    }
  }
  remove(std::move(piece));
}

bool has_named_graphs(const Transaction& transaction) {
  return first_graph(transaction, kFirstTerm).has_value();
}

}  // namespace

std::uint64_t erase_quads(const Transaction& transaction, Records quads) {
  if (!has_named_graphs(transaction)) {
    for (Record& quad : quads) quad.graph = quad.graph == kUnnamedGraph ? kUnionGraph : quad.graph;
    return remove_records(transaction, std::move(quads)).size();
  }
  const auto everywhere =
      std::ranges::partition(quads, [](const Record& quad) { return quad.graph != kUnionGraph; });
  const Records places = places_of(transaction, distinct_triples({everywhere.begin(), everywhere.end()}));
  quads.erase(everywhere.begin(), everywhere.end());
  quads.insert(quads.end(), places.begin(), places.end());
  const Records removed = remove_records(transaction, std::move(quads));

  const std::vector<Triple> touched = distinct_triples(removed);
  const std::vector<Triple> kept = distinct_triples(places_of(transaction, touched));
  Records orphans;
  for (const Triple& triple : touched) {
    if (!std::ranges::binary_search(kept, triple)) orphans.push_back({kUnionGraph, triple});
  }
  remove_records(transaction, std::move(orphans));

  // Without named graphs, the union is the unnamed graph again.
  if (!has_named_graphs(transaction)) {
    drain(transaction, {kUnnamedGraph},
          [&](Records piece) { remove_records(transaction, std::move(piece)); });
  }
  return removed.size();
}

std::uint64_t clear_graphs(const Transaction& transaction, const std::vector<Id>& graphs) {
  const bool is_union = graphs == std::vector{kUnnamedGraph} && !has_named_graphs(transaction);
  std::uint64_t count = 0;
  drain(transaction, is_union ? std::vector{kUnionGraph} : graphs,
        [&](Records piece) { count += erase_quads(transaction, std::move(piece)); });
  return count;
}

}  // namespace semcep::kb
