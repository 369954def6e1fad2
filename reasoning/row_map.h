// Hash tables whose keys are rows of values. Nothing observable may depend on their ids or their order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "model/table.h"
#include "model/term_table.h"

namespace semcep::reasoning {

using RowId = std::uint32_t;
inline constexpr RowId kNoRow = ~RowId{0};

// Gives distinct rows of one width dense ids, which are used again once their rows are erased.
class RowIds {
 public:
  explicit RowIds(std::size_t width) : width_(width), places_(kFirstCapacity) {}

  // Also tells whether it is new. `row` must lie elsewhere, and pointers to other rows become void.
  std::pair<RowId, bool> add(const model::Value* row) {
    const std::uint32_t hash = hash_of(row);
    Place& place = places_[place_of(row, hash)];
    if (place.id != kNoRow) return {place.id, false};
    return {insert(place, row, hash), true};
  }
  [[nodiscard]] RowId find(const model::Value* row) const { return places_[place_of(row, hash_of(row))].id; }
  // Its cells stay readable until the next `add`.
  void erase(RowId id);

  [[nodiscard]] const model::Value* operator[](RowId id) const { return cells_.data() + id * width_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t size() const { return hashes_.size() - free_.size(); }
  [[nodiscard]] std::vector<RowId> ids() const;

  // Has the processor fetch what a search for each of `count` rows will read, if the table is too large for
  // its cache. Fetched one at a time, each would be waited for.
  void prefetch(std::size_t count, const auto& row_at, const auto& on_found) {
    if (places_.size() < kPlacesInCache) return;
    const std::size_t mask = places_.size() - 1;
    sought_.resize(count);
    for (std::size_t index = 0; index < count; ++index) {
      sought_[index] = hash_of(row_at(index));
      __builtin_prefetch(&places_[sought_[index] & mask]);
    }
    for (const std::uint32_t hash : sought_) {
      std::size_t at = hash & mask;
      while (places_[at].id != kNoRow && places_[at].hash != hash) at = (at + 1) & mask;
      if (places_[at].id == kNoRow) continue;
      __builtin_prefetch((*this)[places_[at].id]);
      __builtin_prefetch(&hashes_[places_[at].id]);
      on_found(places_[at].id);
    }
  }

  [[nodiscard]] std::size_t memory() const;
  void mark(model::LiveTerms& live) const;

 private:
  static constexpr std::size_t kFirstCapacity = 16;
  static constexpr std::size_t kPlacesInCache = std::size_t{1} << 16;
  struct Place {
    std::uint32_t hash = 0;
    RowId id = kNoRow;
  };

  [[nodiscard]] std::uint32_t hash_of(const model::Value* row) const {
    return static_cast<std::uint32_t>(model::hash_of({row, width_}));
  }
  [[nodiscard]] std::size_t place_of(const model::Value* row, std::uint32_t hash) const {
    const std::size_t mask = places_.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
      const Place place = places_[at];
      if (place.id == kNoRow || (place.hash == hash && std::equal(row, row + width_, (*this)[place.id])))
        return at;
    }
  }
  RowId insert(Place& place, const model::Value* row, std::uint32_t hash);
  void grow();

  std::size_t width_;
  std::vector<Place> places_;  // probed in turn, and at most half full
  std::vector<model::Value> cells_;
  std::vector<std::uint32_t> hashes_;  // by id
  std::vector<RowId> free_;
  std::vector<std::uint32_t> sought_;
};

// The same, with a T for each row. A new row's is T{}.
template <typename T>
class RowMap : public RowIds {
 public:
  using RowIds::RowIds;

  std::pair<RowId, bool> add(const model::Value* row) {
    const auto [id, is_new] = RowIds::add(row);
    if (id == entries_.size()) {
      entries_.emplace_back();
    } else if (is_new) {
      entries_[id] = T{};
    }
    return {id, is_new};
  }
  void prefetch(std::size_t count, const auto& row_at) {
    RowIds::prefetch(count, row_at, [this](RowId id) { __builtin_prefetch(&entries_[id]); });
  }
  [[nodiscard]] T& at(RowId id) { return entries_[id]; }
  [[nodiscard]] const T& at(RowId id) const { return entries_[id]; }
  [[nodiscard]] std::size_t memory() const { return RowIds::memory() + entries_.capacity() * sizeof(T); }

 private:
  std::vector<T> entries_;
};

// How often each row is there.
class Bag : public RowMap<std::int64_t> {
 public:
  using RowMap::RowMap;

  // Returns 1 if the row has come with this, -1 if it has gone, and else 0.
  int change(const model::Value* row, std::int64_t weight) {
    const auto [id, is_new] = add(row);
    at(id) += weight;
    if (at(id) != 0) return is_new ? 1 : 0;
    erase(id);
    return -1;
  }
};

// Copies the cells of `row` in some columns.
inline model::Value* gather(const model::Value* row, const std::vector<std::size_t>& columns,
                            model::Value* out) {
  for (const std::size_t column : columns) *out++ = row[column];
  return out;
}

}  // namespace semcep::reasoning
