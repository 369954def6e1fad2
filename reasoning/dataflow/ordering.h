#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "reasoning/dataflow/delta.h"

namespace semcep::reasoning {

// For rows that hold the projected columns, then the keys of ORDER BY. Ties are in the order of their terms.
struct RowOrder {
  const model::TermTable* terms = nullptr;
  std::size_t projected = 0;
  std::vector<bool> descending;  // by key

  [[nodiscard]] std::size_t width() const { return projected + descending.size(); }
  bool operator()(const model::Value* left, const model::Value* right) const;
};

struct Cut {
  bool distinct = false;  // in the projected columns
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> limit;
};

// Keeps all rows sorted. A step that changes one costs as much as the offset and the limit together.
std::unique_ptr<Operator> make_cut(const Delta& input, RowOrder order, Cut cut, model::Account& account);

}  // namespace semcep::reasoning
