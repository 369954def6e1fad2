// An index is a sorted set of records, kept in blocks of up to a page. A block holds triples of one graph,
// and its key is its last record; a graph's last block has the key (graph, kMaxId, kMaxId, kMaxId). So LMDB
// is asked once for hundreds of triples, and probes that come in order mostly stay in the block at hand.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kb/store/database.h"
#include "kb/store/record.h"

namespace semcep::kb {

// The triples that start with the first `length` ids of `ids`.
struct Prefix {
  Triple ids{};
  std::size_t length = 0;

  [[nodiscard]] Triple padded(Id filler) const {
    return {length > 0 ? ids[0] : filler, length > 1 ? ids[1] : filler, length > 2 ? ids[2] : filler};
  }
};

// One of the three indexes of triples: it starts with the place `first`, and goes round from there.
struct Order {
  TableName table;
  std::size_t first;

  [[nodiscard]] constexpr std::size_t place(std::size_t position) const { return (first + position) % 3; }
  [[nodiscard]] constexpr Triple arrange(const Triple& triple) const {
    return {triple[place(0)], triple[place(1)], triple[place(2)]};
  }
};
inline constexpr Order kSpo{TableName::kSpo, 0};
inline constexpr Order kPos{TableName::kPos, 1};
inline constexpr Order kOsp{TableName::kOsp, 2};

// How to find the triples that fit a pattern, which has kNoId in its open places.
struct Access {
  explicit Access(const Triple& pattern);
  Order order = kSpo;
  Prefix prefix;
};

// The triples of a graph that are above `floor`, the bound of the block before, and not above `bound`.
struct Block {
  // Reads the block that `record` belongs in, which is empty if the graph has none.
  void load(Cursor& cursor, const Record& record);
  [[nodiscard]] bool covers(const Triple& triple) const {
    return (floor < triple || floor == Triple{}) && triple <= bound;
  }

  Triple floor{};
  Triple bound{};
  std::vector<Triple> triples;
};

// Reads one graph. It keeps a block, so it does not see later writes.
class IndexReader {
 public:
  IndexReader(const Transaction& transaction, TableName table, Id graph)
      : cursor_(transaction, table), graph_(graph) {}

  // In ascending order.
  void scan(const Prefix& prefix, auto visit) {
    const Triple high = prefix.padded(kMaxId);
    for (Triple low = prefix.padded(0);; low = after_block()) {
      for (const Triple& triple : in_block(low, high)) visit(triple);
      if (high <= block_.bound) return;
    }
  }

  // False if there are more.
  bool scan_at_most(std::size_t count, const Prefix& prefix, auto visit) {
    const Triple high = prefix.padded(kMaxId);
    for (Triple low = prefix.padded(0);; low = after_block()) {
      for (const Triple& triple : from(low)) {
        if (triple > high) return true;
        if (count-- == 0) return false;
        visit(triple);
      }
      if (high <= block_.bound) return true;
    }
  }

  // Some of the triples that are not below `low`, from the first on. Empty if there is none.
  std::span<const Triple> from(const Triple& low);

  // Exact. It reads the two blocks at the ends, and only the sizes of those between.
  std::uint64_t count(const Prefix& prefix);

 private:
  std::span<const Triple> in_block(const Triple& low, const Triple& high);
  [[nodiscard]] Triple after_block() const { return {block_.bound[0], block_.bound[1], block_.bound[2] + 1}; }

  Cursor cursor_;
  Id graph_;
  Block block_;
  bool loaded_ = false;
};

// The first graph from `least` on that has a triple.
std::optional<Id> first_graph(const Transaction& transaction, Id least);
std::vector<Id> named_graphs(const Transaction& transaction);
// The graph of `spo` that has the triples outside named graphs: the union, while there are none.
Id unnamed_graph(const Transaction& transaction);

// Adds ascending records to an index, or removes them, rewriting only the blocks that change.
class IndexWriter {
 public:
  static constexpr std::size_t kKnown = 3;

  IndexWriter(const Transaction& transaction, TableName table) : cursor_(transaction, table) {}

  // Returns the most leading ids that the triple shared with one already in its graph: kKnown if it was
  // there.
  std::size_t add(const Record& record);
  // Returns the most leading ids that the triple shared with one that is left, or nothing if it was not
  // there.
  std::optional<std::size_t> remove(const Record& record);
  void finish();

 private:
  void move_to(const Record& record);
  void open_block(const Record& record);
  void absorb_next_block();
  [[nodiscard]] std::size_t shared_with_neighbours(const Triple& triple) const;
  void keep(const Triple& triple);
  void write_first(std::size_t count, const Triple& key);

  Cursor cursor_;
  std::optional<Id> graph_;  // of the open block
  Block old_;                // its floor rises as blocks are split off
  std::size_t next_old_ = 0;
  std::vector<Triple> merged_;
  Triple previous_{};
  std::string bytes_;
  bool changed_ = false;
};

}  // namespace semcep::kb
