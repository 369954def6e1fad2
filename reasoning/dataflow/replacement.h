#pragma once

#include "reasoning/dataflow/delta.h"
#include "reasoning/row_map.h"

namespace semcep::reasoning {

// For an operator that works out all its rows anew, and passes on how they differ from the last.
class Replacement {
 public:
  explicit Replacement(std::size_t width) : rows_(width) {}

  void add(const model::Value* row, std::int64_t count) { rows_.at(rows_.add(row).first).now += count; }

  void replace(std::uint32_t step, Delta& out) {
    for (const RowId id : rows_.ids()) {
      Counts& counts = rows_.at(id);
      if (counts.now != counts.before) out.add({counts.now - counts.before, step}, rows_[id]);
      counts.before = std::exchange(counts.now, 0);
      if (counts.before == 0) rows_.erase(id);
    }
  }

  [[nodiscard]] std::size_t memory() const { return rows_.memory(); }
  void mark(model::LiveTerms& live) const { rows_.mark(live); }

 private:
  struct Counts {
    std::int64_t before = 0;
    std::int64_t now = 0;
  };
  RowMap<Counts> rows_;
};

}  // namespace semcep::reasoning
