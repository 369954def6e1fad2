#include "connectors/order/order.h"

namespace semcep::connectors {
namespace {

class SourcesInTurn final : public Arrivals {
 public:
  SourcesInTurn(std::size_t count, std::function<std::unique_ptr<EventSource>(std::size_t)> open)
      : count_(count), open_(std::move(open)) {}

  bool read(model::EventBatch& events, std::vector<model::Time>& heartbeats) override {
    while (source_ == nullptr || !source_->read(events)) {
      source_.reset();
      if (opened_ == count_) {
        events.resize(0);
        heartbeats.clear();
        return false;
      }
      source_ = open_(opened_++);
    }
    heartbeats = {events.clock};
    return true;
  }

  void mark(model::LiveTerms& live) override {
    if (source_) source_->mark(live);
  }

 private:
  std::size_t count_;
  std::function<std::unique_ptr<EventSource>(std::size_t)> open_;
  std::size_t opened_ = 0;
  std::unique_ptr<EventSource> source_;
};

}  // namespace

std::unique_ptr<Arrivals> in_turn(std::size_t count,
                                  std::function<std::unique_ptr<EventSource>(std::size_t)> open) {
  return std::make_unique<SourcesInTurn>(count, std::move(open));
}

}  // namespace semcep::connectors
