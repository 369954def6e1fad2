#include "connectors/live/holding.h"

#include <algorithm>

namespace semcep::connectors {

void Holding::add(const model::EventBatch& events, std::size_t row) {
  if (free_rows_.empty()) {
    const std::size_t size = pool_.size();
    pool_.resize(size + size / 4 + 16);
    for (std::size_t fresh = pool_.size(); fresh > size;) free_rows_.push_back(--fresh);
  }
  const std::size_t to = free_rows_.back();
  free_rows_.pop_back();
  pool_.times[to] = events.times[row];
  pool_.lines[to] = events.lines[row];
  for (std::size_t i = 0; i < pool_.columns.size(); ++i) pool_.columns[i][to] = events.columns[i][row];
  place({events.times[row], to});
}

void Holding::place(TimedRow row) {
  if (row.time >= newest_) {
    newest_ = row.time;
    in_order_.push_back(row);
  } else {
    stragglers_.push({row, arrivals_++});
  }
}

bool Holding::release_first(model::EventBatch& events) {
  const std::size_t row = first().row;
  starts_with_straggler() ? stragglers_.pop() : in_order_.pop_front();
  if (row == kHeartbeat) return false;
  events.times.push_back(pool_.times[row]);
  events.lines.push_back(pool_.lines[row]);
  for (std::size_t i = 0; i < pool_.columns.size(); ++i) events.columns[i].push_back(pool_.columns[i][row]);
  free_rows_.push_back(row);
  return true;
}

void Holding::mark(model::LiveTerms& live) {
  for (auto& column : pool_.columns) {
    for (const std::size_t row : free_rows_) column[row] = {};
  }
  pool_.mark(live);
}

void Holding::save(model::StateWriter& out) const {
  std::vector<TimedRow> rows(in_order_.begin(), in_order_.end());
  for (auto rest = stragglers_; !rest.empty(); rest.pop()) rows.push_back(rest.top());
  std::ranges::inplace_merge(rows, rows.begin() + in_order_.size(), {}, &TimedRow::time);
  const auto heartbeats = std::ranges::count(rows, kHeartbeat, &TimedRow::row);
  out.number(heartbeats);
  for (const TimedRow row : rows) {
    if (row.row == kHeartbeat) out.integer(row.time);
  }
  std::erase_if(rows, [](TimedRow row) { return row.row == kHeartbeat; });
  model::EventBatch events;
  gather(pool_, rows, events);
  out.events(events, 0, schema_);
}

void Holding::restore(model::StateReader& in) {
  for (std::size_t left = in.count(); left > 0; --left) add_heartbeat(in.integer());
  const model::EventBatch events = in.events(schema_);
  for (std::size_t row = 0; row < events.size(); ++row) add(events, row);
}

}  // namespace semcep::connectors
