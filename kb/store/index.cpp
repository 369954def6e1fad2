#include "kb/store/index.h"

#include <algorithm>

namespace semcep::kb {
namespace {

constexpr std::size_t kBlockSize = 338;  // with the floor, a checksum and LMDB's header, a page of 4096 bytes
constexpr Triple kLastBound{kMaxId, kMaxId, kMaxId};

Key<4> key_of(Id graph, const Triple& triple) { return Key<4>({graph, triple[0], triple[1], triple[2]}); }

Record record_at(const Cursor& cursor) {
  const auto [graph, first, second, third] = Key<4>::ids_of(cursor.key());
  return {graph, {first, second, third}};
}

std::size_t shared_ids(const Triple& left, const Triple& right) {
  return std::ranges::mismatch(left, right).in1 - left.begin();
}

}  // namespace

Access::Access(const Triple& pattern) {
  for (const Order& candidate : {kSpo, kPos, kOsp}) {
    const Triple ids = candidate.arrange(pattern);
    const std::size_t length = std::ranges::find(ids, kNoId) - ids.begin();
    if (length <= prefix.length) continue;
    order = candidate;
    prefix = {ids, length};
  }
}

void Block::load(Cursor& cursor, const Record& record) {
  const Key<4> key = key_of(record.graph, record.triple);
  triples.clear();
  floor = {};
  bound = kLastBound;
  if (!cursor.seek(key) || record_at(cursor).graph != record.graph) {
    if (cursor.seek_with_proof(key_of(record.graph, {})) && record_at(cursor).graph == record.graph) {
      cursor.fail_as_damaged("an index ends early");
    }
    return;
  }
  std::string_view bytes = cursor.value();
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(floor.data()), sizeof floor));
  triples.resize(bytes.size() / sizeof(Triple));
  bytes.copy(reinterpret_cast<char*>(triples.data()), triples.size() * sizeof(Triple));
  bound = record_at(cursor).triple;
  if (!covers(record.triple)) cursor.fail_as_damaged("an index has a gap");
}

std::span<const Triple> IndexReader::in_block(const Triple& low, const Triple& high) {
  const std::span<const Triple> triples = from(low);
  return {triples.begin(),
          std::ranges::find_if(triples, [&](const Triple& triple) { return triple > high; })};
}

std::span<const Triple> IndexReader::from(const Triple& low) {
  if (!loaded_ || !block_.covers(low)) block_.load(cursor_, {graph_, low});
  loaded_ = true;
  return {std::ranges::lower_bound(block_.triples, low), block_.triples.end()};
}

std::uint64_t IndexReader::count(const Prefix& prefix) {
  const Triple high = prefix.padded(kMaxId);
  std::uint64_t total = in_block(prefix.padded(0), high).size();
  if (high <= block_.bound) return total;
  Triple low = after_block();
  for (bool found = cursor_.seek(key_of(graph_, low)); found; found = cursor_.next()) {
    const Record key = record_at(cursor_);
    if (key >= Record{graph_, high}) break;
    total += cursor_.value_size() / sizeof(Triple) - 1;  // less the floor
    low = {key.triple[0], key.triple[1], key.triple[2] + 1};
  }
  return total + in_block(low, high).size();
}

std::optional<Id> first_graph(const Transaction& transaction, Id least) {
  Cursor cursor(transaction, TableName::kSpo);
  if (!cursor.seek_with_proof(key_of(least, {}))) return std::nullopt;
  return record_at(cursor).graph;
}

std::vector<Id> named_graphs(const Transaction& transaction) {
  std::vector<Id> graphs;
  for (auto id = first_graph(transaction, kFirstTerm); id; id = first_graph(transaction, *id + 1)) {
    graphs.push_back(*id);
  }
  return graphs;
}

Id unnamed_graph(const Transaction& transaction) {
  return first_graph(transaction, kFirstTerm) ? kUnnamedGraph : kUnionGraph;
}

inline void IndexWriter::move_to(const Record& record) {
  if (graph_ != record.graph || record.triple > old_.bound) open_block(record);
  const std::vector<Triple>& old = old_.triples;
  while (next_old_ < old.size() && old[next_old_] < record.triple) keep(old[next_old_++]);
}

inline std::size_t IndexWriter::shared_with_neighbours(const Triple& triple) const {
  return std::max(shared_ids(previous_, triple),
                  next_old_ < old_.triples.size() ? shared_ids(old_.triples[next_old_], triple) : 0);
}

std::size_t IndexWriter::add(const Record& record) {
  move_to(record);
  const std::size_t shared = shared_with_neighbours(record.triple);
  if (shared == kKnown) return kKnown;
  changed_ = true;
  keep(record.triple);
  return shared;
}

std::optional<std::size_t> IndexWriter::remove(const Record& record) {
  move_to(record);
  if (next_old_ == old_.triples.size() || old_.triples[next_old_] != record.triple) return std::nullopt;
  changed_ = true;
  ++next_old_;
  if (record.triple == old_.bound) absorb_next_block();
  return shared_with_neighbours(record.triple);
}

// A bound must be a triple of the graph, so a block that loses its own goes on to the next one's.
void IndexWriter::absorb_next_block() {
  const Triple floor = old_.floor;
  const Triple bound = old_.bound;
  cursor_.erase(key_of(*graph_, bound));
  old_.load(cursor_, {*graph_, {bound[0], bound[1], bound[2] + 1}});
  old_.floor = floor;
  next_old_ = 0;
}

void IndexWriter::open_block(const Record& record) {
  finish();
  graph_ = record.graph;
  old_.load(cursor_, record);
  previous_ = old_.floor;
}

// A block's worth is held back, so that `finish` never has to write a sliver.
void IndexWriter::keep(const Triple& triple) {
  previous_ = triple;
  merged_.push_back(triple);
  if (merged_.size() == 2 * kBlockSize) write_first(kBlockSize, merged_[kBlockSize - 1]);
}

void IndexWriter::finish() {
  if (changed_ && merged_.empty() && next_old_ == old_.triples.size() && old_.floor == Triple{}) {
    cursor_.erase(key_of(*graph_, old_.bound));  // the graph has no triple left
  } else if (changed_) {
    while (next_old_ < old_.triples.size()) keep(old_.triples[next_old_++]);
    const std::size_t half = merged_.size() / 2;
    if (merged_.size() > kBlockSize) write_first(half, merged_[half - 1]);
    write_first(merged_.size(), old_.bound);
  }
  merged_.clear();
  graph_.reset();
  next_old_ = 0;
  changed_ = false;
}

void IndexWriter::write_first(std::size_t count, const Triple& key) {
  bytes_.assign(reinterpret_cast<const char*>(old_.floor.data()), sizeof(Triple));
  bytes_.append(reinterpret_cast<const char*>(merged_.data()), count * sizeof(Triple));
  cursor_.put(key_of(*graph_, key), bytes_);
  old_.floor = key;
  merged_.erase(merged_.begin(), merged_.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace semcep::kb
