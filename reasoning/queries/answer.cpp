#include "reasoning/queries/answer.h"

namespace semcep::reasoning {

using sparql::StreamOperator;

void Answer::forget_rows() {
  for (const RowId id : rows_.ids()) {
    rows_.at(id).now = 0;
    touch(id);
  }
}

const std::vector<Answer::Reported>& Answer::close(bool are_windows_empty) {
  if (std::exchange(were_windows_empty_, are_windows_empty) != are_windows_empty) {
    for (const RowId id : rows_.ids()) touch(id);
  }
  reported_.clear();
  const std::size_t known = sorted_.size();
  for (const RowId id : touched_) {
    Counts& counts = rows_.at(id);
    const std::int64_t shown = are_windows_empty ? 0 : counts.now;
    if (reports_ == StreamOperator::kRelation) {
      if (counts.before == 0 && shown > 0) sorted_.push_back(id);
    } else if (shown != counts.before) {
      reported_.push_back({rows_[id], reports_ == StreamOperator::kInsertions ? shown - counts.before
                                                                              : counts.before - shown});
    }
    counts = {counts.now, shown};
    if (counts.now == 0) rows_.erase(id);
  }
  touched_.clear();
  if (reports_ == StreamOperator::kRelation) {
    list_all(known);
    return reported_;
  }
  const auto is_nothing = [](const Reported& each) { return each.copies <= 0; };
  if (order_.descending.empty()) std::erase_if(reported_, is_nothing);
  std::ranges::sort(reported_, std::cref(order_), &Reported::row);
  if (!order_.descending.empty()) cancel_equal_projections();
  std::erase_if(reported_, is_nothing);
  return reported_;
}

// The first `known` of `sorted_` are in order.
void Answer::list_all(std::size_t known) {
  const auto row_of = [this](RowId id) { return rows_[id]; };
  const auto fresh = sorted_.begin() + static_cast<std::ptrdiff_t>(known);
  std::ranges::sort(fresh, sorted_.end(), std::cref(order_), row_of);
  std::ranges::inplace_merge(sorted_, fresh, std::cref(order_), row_of);
  std::erase_if(sorted_, [this](RowId id) { return rows_.at(id).before == 0; });
  for (const RowId id : sorted_) reported_.push_back({rows_[id], rows_.at(id).before});
}

// A row that has only moved to another place in the order has neither come nor gone.
void Answer::cancel_equal_projections() {
  RowMap<std::int64_t> balance(order_.projected);
  for (const Reported& each : reported_) balance.at(balance.add(each.row).first) += each.copies;
  for (Reported& each : reported_) {
    std::int64_t& left = balance.at(balance.find(each.row));
    each.copies = std::max<std::int64_t>(0, std::min(each.copies, left));
    left -= each.copies;
  }
}

// RSTREAM reports nothing that depends on it.
void Answer::save(model::StateWriter& out) const {
  std::vector<RowId> ids = reports_ == StreamOperator::kRelation ? std::vector<RowId>() : rows_.ids();
  std::erase_if(ids, [this](RowId id) { return rows_.at(id).before == 0; });
  out.number(ids.size());
  for (const RowId id : ids) {
    out.integer(rows_.at(id).before);
    for (const model::Value value : std::span(rows_[id], rows_.width())) out.value(value);
  }
}

void Answer::restore(model::StateReader& in) {
  std::vector<model::Value> row(rows_.width());
  for (std::size_t count = in.count(); count > 0; --count) {
    const std::int64_t copies = in.integer();
    for (model::Value& value : row) value = in.value();
    const RowId id = rows_.add(row.data()).first;
    rows_.at(id).before = copies;
    touch(id);
  }
}

}  // namespace semcep::reasoning
