#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "enrichment/key_index.h"
#include "enrichment/selection.h"
#include "model/term_table.h"

namespace semcep::enrichment {

// The blocks of a group that hold for one key, in their order.
struct HeldBlock {
  std::uint32_t block = 0;
  model::SharedTable solutions;  // null where the block has no outputs
};
using Verdict = std::vector<HeldBlock>;

// The verdicts on the keys of one group, empty ones too. A key of one string or IRI is found by one array
// read. It grows until it is told to evict, so that verdicts stay where they are for the length of a batch.
class KeyCache {
 public:
  explicit KeyCache(std::size_t key_width) : index_(key_width), verdicts_(kFirstVerdict) {}

  // Null if it is not known.
  const Verdict* find(std::span<const model::Value> key);

  // A row whose key has a verdict that is not empty.
  struct Hit {
    std::uint32_t row = 0;
    std::uint32_t verdict = 0;
  };
  // For a column of keys that are one value each. The hits lie in `room`; unknown keys go to `missing`.
  std::span<const Hit> find_each(std::span<const model::Value> keys, std::vector<Hit>& room,
                                 Selection& missing);
  [[nodiscard]] const Verdict& verdict_of(const Hit& hit) const { return verdicts_[hit.verdict]; }

  void add(std::span<const model::Value> key, Verdict verdict);

  [[nodiscard]] std::size_t memory() const { return memory_; }
  // Drops the keys that have not been found since they were added, or since the last eviction.
  void evict();
  void clear() { *this = KeyCache(index_.keys().width()); }
  void mark(model::LiveTerms& live) const;

 private:
  // The number of a verdict, with a flag for its use.
  using Entry = std::uint32_t;
  static constexpr Entry kUnknown = 0;
  static constexpr Entry kNothingHolds = 1;
  static constexpr Entry kFirstVerdict = 2;
  static constexpr Entry kUsed = 1U << 31;

  // Returns it without the flag.
  static Entry use(Entry& entry) {
    if (entry != kUnknown && entry < kUsed) entry |= kUsed;
    return entry & ~kUsed;
  }
  Entry use(std::span<const model::Value> key);
  void store(Entry& entry, Verdict verdict);

  std::vector<Entry> by_id_;
  KeyIndex index_;
  std::vector<Entry> by_index_;
  std::vector<Verdict> verdicts_;
  std::size_t memory_ = 0;
};

}  // namespace semcep::enrichment
