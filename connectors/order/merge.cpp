#include <algorithm>
#include <queue>

#include "connectors/order/order.h"

namespace semcep::connectors {
namespace {

using model::EventBatch;
using model::Time;

class MergedSource final : public EventSource {
 public:
  MergedSource(std::vector<std::unique_ptr<EventSource>> sources, std::size_t batch_size)
      : batch_size_(batch_size) {
    for (auto& source : sources) {
      turns_.emplace(model::kDawn, inputs_.size());
      inputs_.push_back({std::move(source)});
    }
  }

  bool read(EventBatch& batch) override {
    const Time clock = clock_;
    batch.resize(0);
    bool paused = false;
    while (!turns_.empty() && batch.size() < batch_size_) {
      const auto [time, index] = turns_.top();
      Input& input = inputs_[index];
      clock_ = std::max(clock_, time);
      // Reading may wait or fail, so what there is goes out first.
      if (input.used_up() && (batch.size() != 0 || clock_ != clock || paused)) break;
      turns_.pop();
      if (!input.used_up()) {
        take_run(index, batch);
      } else if (input.refill()) {
        paused = input.batch.size() == 0 && input.batch.clock == time;
      } else {
        continue;
      }
      turns_.emplace(input.used_up() ? input.batch.clock : input.batch.times[input.row], index);
    }
    batch.clock = clock_;
    return batch.size() != 0 || clock_ != clock || paused;
  }

  void mark(model::LiveTerms& live) override {
    for (const Input& input : inputs_) {
      if (input.source) input.source->mark(live);
      input.batch.mark(live);
    }
  }

 private:
  struct Input {
    [[nodiscard]] bool used_up() const { return row == batch.size(); }
    bool refill() {
      row = 0;
      if (source->read(batch)) return true;
      *this = {};
      return false;
    }

    std::unique_ptr<EventSource> source;
    EventBatch batch;
    std::size_t row = 0;
  };
  // An input's next event or, if it has none at hand, its clock.
  using Turn = std::pair<Time, std::size_t>;

  // The events of one input up to the next turn of another.
  void take_run(std::size_t index, EventBatch& batch) {
    Input& input = inputs_[index];
    const std::size_t limit = std::min(input.batch.size(), input.row + batch_size_ - batch.size());
    std::size_t end = input.row + 1;
    while (end < limit && (turns_.empty() || Turn(input.batch.times[end], index) < turns_.top())) ++end;
    batch.append(input.batch, input.row, end);
    input.row = end;
    clock_ = batch.times.back();
  }

  std::size_t batch_size_;
  std::vector<Input> inputs_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  Time clock_ = model::kDawn;
};

}  // namespace

std::unique_ptr<EventSource> merged(std::vector<std::unique_ptr<EventSource>> sources,
                                    std::size_t batch_size) {
  return std::make_unique<MergedSource>(std::move(sources), batch_size);
}

}  // namespace semcep::connectors
