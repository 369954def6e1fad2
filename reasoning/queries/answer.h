#pragma once

#include <vector>

#include "model/state.h"
#include "reasoning/dataflow/ordering.h"
#include "reasoning/row_map.h"
#include "sparql/windowed.h"

namespace semcep::reasoning {

// The rows of a query now and at the evaluation before, and what its stream operator reports of them.
class Answer {
 public:
  struct Reported {
    const model::Value* row = nullptr;
    std::int64_t copies = 0;
  };

  Answer(RowOrder order, sparql::StreamOperator reports)
      : order_(std::move(order)), reports_(reports), rows_(order_.width()) {}

  void prefetch(const Delta& changes) {
    rows_.prefetch(changes.size(), [&](std::size_t index) { return changes.row(index); });
  }
  void change(const model::Value* row, std::int64_t weight) {
    const RowId id = rows_.add(row).first;
    rows_.at(id).now += weight;
    touch(id);
  }
  // For a new dataflow, which will tell all rows again.
  void forget_rows();
  // Ends an evaluation, which has no rows if its windows are empty. The result is sorted, and valid until the
  // next call of any kind.
  const std::vector<Reported>& close(bool are_windows_empty);

  [[nodiscard]] std::size_t memory() const {
    return rows_.memory() + reported_.capacity() * sizeof(Reported);
  }
  void mark(model::LiveTerms& live) const { rows_.mark(live); }
  // The evaluation before.
  void save(model::StateWriter& out) const;
  void restore(model::StateReader& in);

 private:
  struct Counts {
    std::int64_t now = 0;
    std::int64_t before = 0;
    bool is_touched = false;
  };

  void touch(RowId id) {
    if (!std::exchange(rows_.at(id).is_touched, true)) touched_.push_back(id);
  }
  void list_all(std::size_t known);
  void cancel_equal_projections();

  RowOrder order_;
  sparql::StreamOperator reports_;
  RowMap<Counts> rows_;
  std::vector<RowId> touched_;
  std::vector<RowId> sorted_;  // for RSTREAM, the rows of the evaluation before
  std::vector<Reported> reported_;
  bool were_windows_empty_ = true;
};

}  // namespace semcep::reasoning
