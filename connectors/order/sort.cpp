#include <algorithm>
#include <optional>

#include "connectors/order/order.h"
#include "connectors/order/rows.h"
#include "connectors/order/spill_file.h"

namespace semcep::connectors {
namespace {

using model::EventBatch;
using model::Time;

// One block of each run is in memory while they are merged.
constexpr std::size_t kRowsInBlock = 1024;

class RunInMemory final : public EventSource {
 public:
  RunInMemory(const EventBatch& events, std::size_t batch_size) : events_(events), batch_size_(batch_size) {
    order_.reserve(events.size());
    for (const Time time : events.times) order_.push_back({time, order_.size()});
    std::ranges::stable_sort(order_, {}, &TimedRow::time);
  }

  bool read(EventBatch& batch) override {
    gather(events_, std::span(order_).subspan(done_, std::min(batch_size_, order_.size() - done_)), batch);
    done_ += batch.size();
    if (batch.size() != 0) batch.clock = batch.times.back();
    return batch.size() != 0;
  }
  void mark(model::LiveTerms& live) override { events_.mark(live); }

 private:
  const EventBatch& events_;
  std::size_t batch_size_;
  std::vector<TimedRow> order_;
  std::size_t done_ = 0;
};

class RunOnDisk final : public EventSource {
 public:
  RunOnDisk(const EventBatch& events, SpillFile& file) : file_(file) {
    RunInMemory run(events, kRowsInBlock);
    for (EventBatch batch; run.read(batch);) blocks_.push_back(file.write(batch));
  }

  bool read(EventBatch& batch) override {
    if (done_ == blocks_.size()) return false;
    file_.read(blocks_[done_++], batch);
    batch.clock = batch.times.back();
    return true;
  }
  void mark(model::LiveTerms& /*live*/) override {}

 private:
  SpillFile& file_;
  std::vector<SpillFile::Block> blocks_;
  std::size_t done_ = 0;
};

// A merge sort. If the input fails nothing is returned, since any event might lack others before it.
class SortedSource final : public EventSource {
 public:
  SortedSource(std::unique_ptr<Arrivals> arrivals, const SourceOptions& options, model::TermTable& terms)
      : arrivals_(std::move(arrivals)),
        memory_(options.sort_memory),
        batch_size_(options.batch_size),
        terms_(terms) {}

  bool read(EventBatch& batch) override {
    // After each run that goes to disk, an empty batch gives the caller the chance to reclaim its terms.
    const bool spilled = arrivals_ != nullptr && load_run();
    if (!spilled && output_->read(batch)) {
      clock_ = batch.clock;
      return true;
    }
    batch.resize(0);
    const bool beats = !spilled && last_heartbeat_ > clock_;
    if (beats) clock_ = last_heartbeat_;
    batch.clock = clock_;
    return spilled || beats;
  }

  void mark(model::LiveTerms& live) override {
    if (arrivals_) arrivals_->mark(live);
    if (output_) output_->mark(live);
  }

 private:
  // True if it filled a run; else the input has ended, and the output is ready.
  bool load_run() {
    EventBatch incoming;
    for (std::vector<Time> heartbeats; arrivals_->read(incoming, heartbeats);) {
      for (const Time heartbeat : heartbeats) last_heartbeat_ = std::max(last_heartbeat_, heartbeat);
      if (incoming.size() == 0) continue;
      run_.append(incoming, 0, incoming.size());
      // Its time and line, its place in the order, and room to sort that.
      if (run_.size() * (run_.columns.size() + 3) * sizeof(model::Value) < memory_) continue;
      if (!file_) file_.emplace(terms_);
      runs_.push_back(std::make_unique<RunOnDisk>(run_, *file_));
      run_.resize(0);
      return true;
    }
    arrivals_.reset();
    runs_.push_back(std::make_unique<RunInMemory>(run_, batch_size_));
    output_ = runs_.size() == 1 ? std::move(runs_.front()) : merged(std::move(runs_), batch_size_);
    return false;
  }

  std::unique_ptr<Arrivals> arrivals_;
  std::size_t memory_;
  std::size_t batch_size_;
  model::TermTable& terms_;
  EventBatch run_;
  std::optional<SpillFile> file_;
  std::vector<std::unique_ptr<EventSource>> runs_;
  std::unique_ptr<EventSource> output_;
  Time last_heartbeat_ = model::kDawn;
  Time clock_ = model::kDawn;
};

}  // namespace

std::unique_ptr<EventSource> sorted(std::unique_ptr<Arrivals> arrivals, const SourceOptions& options,
                                    model::TermTable& terms) {
  return std::make_unique<SortedSource>(std::move(arrivals), options, terms);
}

}  // namespace semcep::connectors
