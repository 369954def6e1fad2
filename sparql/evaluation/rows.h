// Relational operations on tables whose columns are slots.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/term_table.h"
#include "sparql/analysis.h"

namespace semcep::sparql {

using Row = std::span<const model::Value>;
using RowNumbers = std::vector<std::size_t>;

// Numbers distinct rows in the order in which they are first added.
class RowSet {
 public:
  explicit RowSet(std::size_t width) : rows_(width), index_(kFirstCapacity, kFree) {}

  std::size_t add(Row row);
  std::size_t add(model::Value value) { return add(Row(&value, 1)); }
  [[nodiscard]] std::optional<std::size_t> find(Row row) const;
  [[nodiscard]] std::optional<std::size_t> find(model::Value value) const { return find(Row(&value, 1)); }
  [[nodiscard]] const model::Table& rows() const { return rows_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

 private:
  static constexpr std::size_t kFirstCapacity = 16;
  static constexpr std::size_t kFree = ~std::size_t{0};
  [[nodiscard]] std::size_t place_of(Row row) const;

  model::Table rows_;
  std::vector<std::size_t> index_;
};

// Row numbers, filed under keys.
class RowIndex {
 public:
  explicit RowIndex(std::size_t key_width) : keys_(key_width) {}

  void add(Row key, std::size_t row);
  [[nodiscard]] std::span<const std::size_t> find(Row key) const;
  [[nodiscard]] const model::Table& keys() const { return keys_.rows(); }
  // One for each of `keys`.
  [[nodiscard]] const std::vector<RowNumbers>& groups() const { return groups_; }

 private:
  RowSet keys_;
  std::vector<RowNumbers> groups_;
};

RowIndex index_by(const model::Table& table, std::span<const Slot> slots);

Slots bound_somewhere(const model::Table& table);
Slots bound_everywhere(const model::Table& table);

// Rows that bind the same ones of some slots.
struct Shape {
  Slots bound;
  RowNumbers rows;
};
std::vector<Shape> shapes_of(const model::Table& table, const Slots& slots);

// A hash join: visits the numbers of each two rows that agree wherever both are bound.
void for_each_compatible(const model::Table& left, const model::Table& right,
                         const std::function<void(std::size_t, std::size_t)>& visit);

// Adds the union of two compatible rows, and returns it.
std::span<model::Value> add_merged(model::Table& table, Row left, Row right);

// Binds an unbound cell; false if it holds another term.
inline bool unify(model::Value& cell, model::Value value) {
  if (!cell.is_bound()) cell = value;
  return cell == value;
}

void append(model::Table& table, model::Table more);
model::Table picked(const model::Table& table, std::span<const std::size_t> rows);
// A narrow table, with a column for each slot.
model::Table columns_of(const model::Table& table, std::span<const Slot> slots);
// The reverse: a table of `width` slots.
model::Table spread(const model::Table& columns, std::span<const Slot> slots, std::size_t width);

// `keep` is called with each row's number in turn, while that row is still in its place.
void keep_rows(model::Table& table, const auto& keep) {
  std::size_t kept = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (!keep(row)) continue;
    if (kept != row) std::ranges::copy(table[row], table[kept].begin());
    ++kept;
  }
  table.truncate(kept);
}

// Cell by cell, as sparql::order has it.
bool precedes(Row left, Row right, const model::TermTable& terms);
// The first `grouping` columns only bring equal rows together, which is far quicker.
void sort_rows(model::Table& table, const model::TermTable& terms, std::size_t grouping = 0);

}  // namespace semcep::sparql
