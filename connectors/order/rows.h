#pragma once

#include <algorithm>
#include <span>

#include "model/batch.h"

namespace semcep::connectors {

// A row of a batch, as it is sorted.
struct TimedRow {
  model::Time time;
  std::size_t row;
};

// Makes `to` the given rows of `from`.
inline void gather(const model::EventBatch& from, std::span<const TimedRow> rows, model::EventBatch& to) {
  const auto pick = [rows](const auto& source, auto& target) {
    std::ranges::transform(rows, target.begin(), [&](TimedRow row) { return source[row.row]; });
  };
  if (!rows.empty()) to.columns.resize(from.columns.size());
  to.resize(rows.size());
  pick(from.times, to.times);
  pick(from.lines, to.lines);
  for (std::size_t i = 0; i < from.columns.size() && !rows.empty(); ++i) pick(from.columns[i], to.columns[i]);
}

}  // namespace semcep::connectors
