#include <deque>
#include <exception>
#include <queue>
#include <tuple>

#include "connectors/order/order.h"
#include "connectors/order/rows.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

using model::EventBatch;
using model::Time;

class OrderedSource final : public EventSource {
 public:
  explicit OrderedSource(std::unique_ptr<Arrivals> arrivals) : arrivals_(std::move(arrivals)) {}

  bool read(EventBatch& batch) override {
    const bool more = arrivals_->read(batch, heartbeats_);
    if (batch.size() != 0) clock_ = batch.times.back();
    for (const Time heartbeat : heartbeats_) clock_ = std::max(clock_, heartbeat);
    batch.clock = clock_;
    return more;
  }
  void mark(model::LiveTerms& live) override { arrivals_->mark(live); }

 private:
  std::unique_ptr<Arrivals> arrivals_;
  std::vector<Time> heartbeats_;
  Time clock_ = model::kDawn;
};

// Events that come in order wait in a queue, and only the stragglers in a heap.
class ReorderBuffer final : public EventSource {
 public:
  ReorderBuffer(std::unique_ptr<Arrivals> arrivals, model::Duration delay, std::size_t batch_size)
      : arrivals_(std::move(arrivals)), delay_(delay), batch_size_(batch_size) {}

  bool read(EventBatch& batch) override {
    const Time clock = clock_;
    while (release() && due_.empty() && clock_ == clock) take_arrivals();
    gather(held_, due_, batch);
    batch.clock = clock_;
    const bool more = !due_.empty() || clock_ != clock;
    if (!more && failure_) std::rethrow_exception(failure_);
    for (const TimedRow row : due_) free_rows_.push_back(row.row);
    return more;
  }

  void mark(model::LiveTerms& live) override {
    arrivals_->mark(live);
    for (auto& column : held_.columns) {
      for (const std::size_t row : free_rows_) column[row] = {};
    }
    held_.mark(live);
  }

 private:
  struct Straggler : TimedRow {
    std::uint64_t arrival;
    bool operator>(const Straggler& other) const {
      return std::tie(time, arrival) > std::tie(other.time, other.arrival);
    }
  };
  template <class T>
  using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

  void take_arrivals() {
    try {
      ended_ = !arrivals_->read(incoming_, incoming_heartbeats_);
    } catch (const model::DataError&) {
      failure_ = std::current_exception();
      ended_ = true;
    }
    if (ended_) return;
    for (std::size_t row = 0; row < incoming_.size(); ++row) hold(row);
    for (const Time heartbeat : incoming_heartbeats_) {
      heartbeats_.push(heartbeat);
      newest_ = std::max(newest_, heartbeat);
    }
  }

  void hold(std::size_t from) {
    if (free_rows_.empty()) {
      free_rows_.push_back(held_.size());
      held_.columns.resize(incoming_.columns.size());
      held_.resize(held_.size() + 1);
    }
    const TimedRow row{incoming_.times[from], free_rows_.back()};
    free_rows_.pop_back();
    held_.times[row.row] = row.time;
    held_.lines[row.row] = incoming_.lines[from];
    for (std::size_t i = 0; i < held_.columns.size(); ++i)
      held_.columns[i][row.row] = incoming_.columns[i][from];
    if (row.time >= newest_) {
      newest_ = row.time;
      in_order_.push_back(row);
    } else {
      stragglers_.push({row, arrivals_count_++});
    }
  }

  // Finds what is due. False if nothing more will arrive.
  bool release() {
    const Time limit = ended_ ? model::kForever : model::shifted(newest_, -delay_);
    due_.clear();
    while (due_.size() < batch_size_ && !(in_order_.empty() && stragglers_.empty())) {
      // At equal times the straggler came later.
      const bool straggles =
          !stragglers_.empty() && (in_order_.empty() || stragglers_.top().time < in_order_.front().time);
      const TimedRow next =
          straggles ? TimedRow{stragglers_.top().time, stragglers_.top().row} : in_order_.front();
      if (next.time > limit) break;
      straggles ? stragglers_.pop() : in_order_.pop_front();
      due_.push_back(next);
      clock_ = next.time;
    }
    const Time passed = due_.size() == batch_size_ ? clock_ : limit;
    for (; !heartbeats_.empty() && heartbeats_.top() <= passed; heartbeats_.pop()) {
      clock_ = std::max(clock_, heartbeats_.top());
    }
    return !ended_;
  }

  std::unique_ptr<Arrivals> arrivals_;
  model::Duration delay_;
  std::size_t batch_size_;
  EventBatch incoming_;
  std::vector<Time> incoming_heartbeats_;
  bool ended_ = false;
  std::exception_ptr failure_;

  EventBatch held_;  // in no order
  std::vector<std::size_t> free_rows_;
  std::deque<TimedRow> in_order_;
  MinHeap<Straggler> stragglers_;
  MinHeap<Time> heartbeats_;
  std::uint64_t arrivals_count_ = 0;
  std::vector<TimedRow> due_;
  Time newest_ = model::kDawn;
  Time clock_ = model::kDawn;
};

}  // namespace

std::unique_ptr<EventSource> in_arrival_order(std::unique_ptr<Arrivals> arrivals) {
  return std::make_unique<OrderedSource>(std::move(arrivals));
}

std::unique_ptr<EventSource> reordered(std::unique_ptr<Arrivals> arrivals, model::Duration delay,
                                       std::size_t batch_size) {
  return std::make_unique<ReorderBuffer>(std::move(arrivals), delay, batch_size);
}

}  // namespace semcep::connectors
