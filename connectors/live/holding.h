#pragma once

#include <deque>
#include <queue>
#include <tuple>
#include <vector>

#include "connectors/order/rows.h"
#include "model/state.h"

namespace semcep::connectors {

// The events and heartbeats of one partition that wait for their turn, by time and then by arrival.
class Holding {
 public:
  explicit Holding(const model::Schema& schema) : schema_(schema) {
    pool_.columns.resize(schema.attributes.size());
  }

  void add(const model::EventBatch& events, std::size_t row);
  void add_heartbeat(model::Time time) { place({time, kHeartbeat}); }

  [[nodiscard]] std::size_t size() const { return in_order_.size() + stragglers_.size(); }
  [[nodiscard]] bool empty() const { return in_order_.empty() && stragglers_.empty(); }
  [[nodiscard]] model::Time first_time() const { return first().time; }
  // Moves the first to `events`. False if it was a heartbeat.
  bool release_first(model::EventBatch& events);

  void mark(model::LiveTerms& live);
  void save(model::StateWriter& out) const;
  void restore(model::StateReader& in);

 private:
  static constexpr std::size_t kHeartbeat = ~std::size_t{0};  // in place of a row

  struct Straggler : TimedRow {
    std::uint64_t arrival;
    bool operator>(const Straggler& other) const {
      return std::tie(time, arrival) > std::tie(other.time, other.arrival);
    }
  };

  // At equal times the straggler came later.
  [[nodiscard]] bool starts_with_straggler() const {
    return !stragglers_.empty() && (in_order_.empty() || stragglers_.top().time < in_order_.front().time);
  }
  [[nodiscard]] const TimedRow& first() const {
    return starts_with_straggler() ? stragglers_.top() : in_order_.front();
  }
  void place(TimedRow row);

  const model::Schema& schema_;
  model::EventBatch pool_;  // in no order
  std::vector<std::size_t> free_rows_;
  std::deque<TimedRow> in_order_;
  std::priority_queue<Straggler, std::vector<Straggler>, std::greater<>> stragglers_;
  std::uint64_t arrivals_ = 0;
  model::Time newest_ = model::kDawn;
};

}  // namespace semcep::connectors
