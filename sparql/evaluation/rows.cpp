#include "sparql/evaluation/rows.h"

#include <algorithm>
#include <numeric>

#include "sparql/operators.h"

namespace semcep::sparql {

using model::Table;
using model::Value;

namespace {

// The cells of `row` in `slots`, which are put in `buffer`.
Row gather(Row row, std::span<const Slot> slots, std::vector<Value>& buffer) {
  buffer.resize(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) buffer[i] = row[slots[i]];
  return buffer;
}

// The slots in which some row is bound or, if not `bound`, in which none is unbound.
Slots slots_where(const Table& table, bool bound) {
  Slots slots;
  for (Slot slot = 0; slot < table.width(); ++slot) {
    std::size_t row = 0;
    while (row < table.size() && table[row][slot].is_bound() != bound) ++row;
    if ((row < table.size()) == bound) slots.push_back(slot);
  }
  return slots;
}

}  // namespace

std::size_t RowSet::place_of(Row row) const {
  std::size_t at = model::hash_of(row) & (index_.size() - 1);
  while (index_[at] != kFree && !std::ranges::equal(rows_[index_[at]], row))
    at = (at + 1) & (index_.size() - 1);
  return at;
}

std::size_t RowSet::add(Row row) {
  const std::size_t at = place_of(row);
  if (index_[at] != kFree) return index_[at];
  index_[at] = size();
  rows_.add_row(row);
  if (2 * size() > index_.size()) {
    index_.assign(4 * index_.size(), kFree);
    for (std::size_t number = 0; number < size(); ++number) index_[place_of(rows_[number])] = number;
  }
  return size() - 1;
}

std::optional<std::size_t> RowSet::find(Row row) const {
  const std::size_t number = index_[place_of(row)];
  return number == kFree ? std::nullopt : std::optional(number);
}

void RowIndex::add(Row key, std::size_t row) {
  const std::size_t number = keys_.add(key);
  groups_.resize(keys_.size());
  groups_[number].push_back(row);
}

std::span<const std::size_t> RowIndex::find(Row key) const {
  const auto number = keys_.find(key);
  return number ? groups_[*number] : std::span<const std::size_t>();
}

RowIndex index_by(const Table& table, std::span<const Slot> slots) {
  RowIndex index(slots.size());
  std::vector<Value> key;
  for (std::size_t row = 0; row < table.size(); ++row) index.add(gather(table[row], slots, key), row);
  return index;
}

Slots bound_somewhere(const Table& table) { return slots_where(table, true); }

Slots bound_everywhere(const Table& table) { return slots_where(table, false); }

std::vector<Shape> shapes_of(const Table& table, const Slots& slots) {
  std::vector<Shape> shapes;
  RowSet masks(slots.size());
  std::vector<Value> mask(slots.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    const auto is_bound = [&](Slot slot) { return table[row][slot].is_bound(); };
    for (std::size_t i = 0; i < slots.size(); ++i) mask[i] = Value::boolean(is_bound(slots[i]));
    const std::size_t number = masks.add(mask);
    if (number == shapes.size())
      std::ranges::copy_if(slots, std::back_inserter(shapes.emplace_back().bound), is_bound);
    shapes[number].rows.push_back(row);
  }
  return shapes;
}

void for_each_compatible(const Table& left, const Table& right,
                         const std::function<void(std::size_t, std::size_t)>& visit) {
  const Slots shared = common(bound_somewhere(left), bound_somewhere(right));
  const std::vector<Shape> right_shapes = shapes_of(right, shared);
  std::vector<Value> key;
  for (const Shape& left_shape : shapes_of(left, shared)) {
    for (const Shape& right_shape : right_shapes) {
      const Slots slots = common(left_shape.bound, right_shape.bound);
      RowIndex index(slots.size());
      for (const std::size_t row : right_shape.rows) index.add(gather(right[row], slots, key), row);
      for (const std::size_t row : left_shape.rows) {
        for (const std::size_t partner : index.find(gather(left[row], slots, key))) visit(row, partner);
      }
    }
  }
}

std::span<Value> add_merged(Table& table, Row left, Row right) {
  const std::span<Value> row = table.add_row(left);
  for (std::size_t slot = 0; slot < row.size(); ++slot) {
    if (!row[slot].is_bound()) row[slot] = right[slot];
  }
  return row;
}

void append(Table& table, Table more) {
  if (table.empty()) {
    table = std::move(more);
    return;
  }
  for (std::size_t row = 0; row < more.size(); ++row) table.add_row(more[row]);
}

Table picked(const Table& table, std::span<const std::size_t> rows) {
  Table result(table.width(), rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(table[rows[i]], result[i].begin());
  return result;
}

Table columns_of(const Table& table, std::span<const Slot> slots) {
  Table columns(slots.size(), table.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    for (std::size_t i = 0; i < slots.size(); ++i) columns[row][i] = table[row][slots[i]];
  }
  return columns;
}

Table spread(const Table& columns, std::span<const Slot> slots, std::size_t width) {
  Table table(width, columns.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    for (std::size_t i = 0; i < slots.size(); ++i) table[row][slots[i]] = columns[row][i];
  }
  return table;
}

bool precedes(Row left, Row right, const model::TermTable& terms) {
  const auto [one, other] = std::ranges::mismatch(left, right);
  if (one == left.end()) return false;
  if (one->kind() == model::Kind::kInteger && other->kind() == model::Kind::kInteger)
    return one->as_integer() < other->as_integer();
  return std::is_lt(order(*one, *other, terms));
}

void sort_rows(Table& table, const model::TermTable& terms, std::size_t grouping) {
  if (table.size() < 2 || grouping == table.width()) return;
  std::vector<std::pair<std::uint64_t, std::size_t>> groups(table.size());
  for (std::size_t row = 0; row < groups.size(); ++row)
    groups[row] = {model::hash_of(table[row].first(grouping)), row};
  std::ranges::stable_sort(groups, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : precedes(table[a.second], table[b.second], terms);
  });
  RowNumbers rows(table.size());
  for (std::size_t at = 0; at < rows.size(); ++at) rows[at] = groups[at].second;
  table = picked(table, rows);
}

}  // namespace semcep::sparql
