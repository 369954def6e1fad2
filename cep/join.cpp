#include "cep/join.h"

#include <algorithm>

namespace semcep::cep {

using model::Table;
using model::Value;

Join::Join(Scope& scope, sparql::Slots left, sparql::Slots right)
    : scope_(&scope), left_(std::move(left)), right_(std::move(right)) {
  for (const sparql::Slot slot : sparql::common(left_, right_)) {
    shared_.emplace_back(std::ranges::find(left_, slot) - left_.begin(),
                         std::ranges::find(right_, slot) - right_.begin());
  }
}

const Table& Join::right_of(const Node& node) const {
  return right_.empty() ? model::kEmptySolution : *node.solutions;
}

bool Join::joins(std::span<const Value> left, std::span<const Value> right, Filters filters) const {
  for (const auto& [in_left, in_right] : shared_) {
    if (left[in_left] != right[in_right] && left[in_left].is_bound() && right[in_right].is_bound())
      return false;
  }
  scope_->bind(left_, left);
  scope_->bind(right_, right);
  for (const auto& [in_left, in_right] : shared_) {
    if (!right[in_right].is_bound()) (*scope_)[left_[in_left]] = left[in_left];
  }
  return std::ranges::all_of(filters, [&](const Formula* filter) { return scope_->holds(*filter); });
}

void Join::append_joined(const Node& node, const Node& path, const Table& left, Filters filters,
                         const sparql::Slots& columns, Table& out) const {
  for (const Formula* filter : filters) scope_->load(*filter, node, path);
  const Table& right = right_of(node);
  for (std::size_t l = 0; l < left.size(); ++l) {
    for (std::size_t r = 0; r < right.size(); ++r) {
      if (!joins(left[l], right[r], filters)) continue;
      const std::span<Value> row = out.add_row();
      if (columns.empty()) return;
      for (std::size_t column = 0; column < columns.size(); ++column)
        row[column] = (*scope_)[columns[column]];
    }
  }
}

void Join::keep(Keep which, const Node& node, const Node& path, Table& left, Filters filters) const {
  for (const Formula* filter : filters) scope_->load(*filter, node, path);
  const Table& right = right_of(node);
  std::size_t kept = 0;
  for (std::size_t l = 0; l < left.size(); ++l) {
    bool found = false;
    for (std::size_t r = 0; r < right.size() && !found; ++r) found = joins(left[l], right[r], filters);
    if (found != (which == Keep::kJoining)) continue;
    if (kept != l) std::ranges::copy(left[l], left[kept].begin());
    ++kept;
  }
  left.truncate(kept);
}

}  // namespace semcep::cep
