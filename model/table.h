#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/value.h"

namespace semcep::model {

// A bag of solutions: rows of one width, with an unbound Value where a variable has no binding.
// It may have rows and no columns.
class Table {
 public:
  Table() = default;
  // With `rows` rows that bind nothing.
  explicit Table(std::size_t width, std::size_t rows = 0)
      : cells_(width * rows), width_(width), rows_(rows) {}

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t size() const { return rows_; }
  [[nodiscard]] bool empty() const { return rows_ == 0; }
  [[nodiscard]] std::span<const Value> cells() const { return cells_; }
  [[nodiscard]] std::size_t memory() const { return sizeof(Table) + cells_.capacity() * sizeof(Value); }

  [[nodiscard]] std::span<const Value> operator[](std::size_t row) const {
    return {cells_.data() + row * width_, width_};
  }
  [[nodiscard]] std::span<Value> operator[](std::size_t row) {
    return {cells_.data() + row * width_, width_};
  }

  // Both return the new row and invalidate spans of the others, so `row` must lie elsewhere.
  std::span<Value> add_row() {
    cells_.resize(cells_.size() + width_);
    return (*this)[rows_++];
  }
  std::span<Value> add_row(std::span<const Value> row) {
    cells_.insert(cells_.end(), row.begin(), row.end());
    return (*this)[rows_++];
  }

  // Keeps the first `rows` rows.
  void truncate(std::size_t rows) {
    rows_ = rows;
    cells_.resize(rows * width_);
  }
  // Empties it for rows of another width, keeping its memory.
  void reset(std::size_t width) {
    truncate(0);
    width_ = width;
  }
  // Keeps the first of equal rows.
  void remove_duplicates();

  friend bool operator==(const Table&, const Table&) = default;

 private:
  std::vector<Value> cells_;
  std::size_t width_ = 0;
  std::size_t rows_ = 0;
};

// Solutions that many events and runs refer to. Null stands for the one solution that binds nothing.
using SharedTable = std::shared_ptr<const Table>;

inline const Table kEmptySolution(0, 1);
inline const Table& rows_of(const SharedTable& table) { return table ? *table : kEmptySolution; }

inline std::uint64_t hash_of(std::span<const Value> values, std::uint64_t seed = 0) {
  for (const Value value : values) seed = value.hash(seed);
  return seed;
}

}  // namespace semcep::model
