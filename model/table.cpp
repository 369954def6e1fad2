#include "model/table.h"

#include <algorithm>
#include <bit>

namespace semcep::model {

void Table::remove_duplicates() {
  if (rows_ < 2) return;
  constexpr std::size_t kFewRows = 8;  // compared pairwise, which allocates nothing
  constexpr std::size_t kFree = ~std::size_t{0};
  std::vector<std::size_t> index(rows_ > kFewRows ? std::bit_ceil(2 * rows_) : 0, kFree);
  std::size_t kept = 0;
  const auto is_new = [&](std::span<const Value> row) {
    if (index.empty()) {
      for (std::size_t earlier = 0; earlier < kept; ++earlier) {
        if (std::ranges::equal((*this)[earlier], row)) return false;
      }
      return true;
    }
    std::size_t at = hash_of(row) & (index.size() - 1);
    for (; index[at] != kFree; at = (at + 1) & (index.size() - 1)) {
      if (std::ranges::equal((*this)[index[at]], row)) return false;
    }
    index[at] = kept;
    return true;
  };
  for (std::size_t row = 0; row < rows_; ++row) {
    if (!is_new((*this)[row])) continue;
    if (kept != row) std::ranges::copy((*this)[row], (*this)[kept].begin());
    ++kept;
  }
  truncate(kept);
}

}  // namespace semcep::model
