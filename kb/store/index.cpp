#include "kb/store/index.h"

#include <algorithm>

namespace semcep::kb {
namespace {

constexpr std::size_t kBlockSize = 339;  // with a checksum and LMDB's header, a page of 4096 bytes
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

bool Block::load(Cursor& cursor, const Record& record) {
  triples.clear();
  bound = kLastBound;
  if (!cursor.seek(key_of(record.graph, record.triple))) return false;
  const Record key = record_at(cursor);
  if (key.graph != record.graph) return true;
  const std::string_view bytes = cursor.value();
  triples.resize(bytes.size() / sizeof(Triple));
  bytes.copy(reinterpret_cast<char*>(triples.data()), triples.size() * sizeof(Triple));
  bound = key.triple;
  return true;
}

std::span<const Triple> IndexReader::in_block(const Triple& low, const Triple& high) {
  const std::vector<Triple>& triples = block_.triples;
  if (!covered_from_ || low < *covered_from_ || low > block_.bound) {
    const bool continues = covered_from_ && block_.bound != kLastBound && low == after_block();
    covered_from_.reset();
    block_.load(cursor_, {graph_, low});
    if (continues && triples.empty()) cursor_.fail_as_damaged("an index ends early");
    covered_from_ = triples.empty() ? low : std::min(low, triples.front());
  }
  const auto first = std::ranges::lower_bound(triples, low);
  return {first, std::find_if(first, triples.end(), [&](const Triple& triple) { return triple > high; })};
}

std::uint64_t IndexReader::count(const Prefix& prefix) {
  const Triple high = prefix.padded(kMaxId);
  std::uint64_t total = in_block(prefix.padded(0), high).size();
  if (high <= block_.bound) return total;
  Triple low = after_block();
  for (bool found = cursor_.seek(key_of(graph_, low)); found; found = cursor_.next()) {
    const Record key = record_at(cursor_);
    if (key >= Record{graph_, high}) break;
    total += cursor_.value_size() / sizeof(Triple);
    low = {key.triple[0], key.triple[1], key.triple[2] + 1};
  }
  return total + in_block(low, high).size();
}

std::optional<Id> first_graph(const Transaction& transaction, Id least) {
  Cursor cursor(transaction, TableName::kSpo);
  if (!cursor.seek(key_of(least, {}))) return std::nullopt;
  const Id graph = record_at(cursor).graph;
  if (graph == kMaxId) cursor.fail_as_damaged("a graph has no name");
  return graph;
}

std::vector<Id> named_graphs(const Transaction& transaction) {
  std::vector<Id> graphs;
  for (auto id = first_graph(transaction, kFirstTerm); id; id = first_graph(transaction, *id + 1)) {
    graphs.push_back(*id);
  }
  return graphs;
}

std::size_t IndexWriter::add(const Record& record) {
  const Triple& triple = record.triple;
  if (graph_ != record.graph || triple > old_.bound) open_block(record);
  const std::vector<Triple>& old = old_.triples;
  while (next_old_ < old.size() && old[next_old_] < triple) keep(old[next_old_++]);
  const std::size_t shared = std::max(previous_ ? shared_ids(*previous_, triple) : 0,
                                      next_old_ < old.size() ? shared_ids(old[next_old_], triple) : 0);
  if (shared == kKnown) return kKnown;
  changed_ = true;
  keep(triple);
  return shared;
}

void IndexWriter::open_block(const Record& record) {
  finish();
  graph_ = record.graph;
  previous_.reset();
  if (old_.load(cursor_, record) && cursor_.previous() && record_at(cursor_).graph == record.graph) {
    previous_ = record_at(cursor_).triple;
  }
}

// A block's worth is held back, so that `finish` never has to write a sliver.
void IndexWriter::keep(const Triple& triple) {
  previous_ = triple;
  merged_.push_back(triple);
  if (merged_.size() == 2 * kBlockSize) write_first(kBlockSize, merged_[kBlockSize - 1]);
}

void IndexWriter::finish() {
  if (changed_) {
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
  cursor_.put(key_of(*graph_, key), {reinterpret_cast<const char*>(merged_.data()), count * sizeof(Triple)});
  merged_.erase(merged_.begin(), merged_.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace semcep::kb
