#include "engine/reasoning_stage.h"

#include <algorithm>

#include "patterns/dependencies.h"

namespace semcep::engine {
namespace {

class ReasoningStage final : public Stage {
 public:
  ReasoningStage(const reasoning::Surroundings& surroundings, const planner::Demand& demand,
                 const planner::ReasonerDemand& wanted, enrichment::Enricher& enricher, Output output)
      : reasoner_(reasoning::make_reasoner(
            surroundings, wanted.reasoner,
            [producers = patterns::producers_of(surroundings.program, wanted.reasoner),
             output = std::move(output)](std::size_t number, const model::ResultRow& row,
                                         std::uint64_t cause) {
              output(row, {row.time, cause, producers[number] + 1});
            })) {
    for (std::uint32_t source = 0; source < wanted.source_tests.size(); ++source) {
      for (const std::size_t test : wanted.source_tests[source])
        feeds_.push_back(
            {&enricher.selection(test), source, static_cast<std::uint32_t>(demand.tests[test].stream)});
    }
  }

  void run(const Round& round, const Positions& positions) override {
    const auto position_of = [&](std::uint32_t stream, std::uint32_t row) {
      return positions[stream].empty() ? Position::of_input(round.batches[stream].times[row], stream, row)
                                       : positions[stream][row];
    };
    const auto order_of = [&](const reasoning::Arrival& arrival) {
      return std::pair(position_of(arrival.stream, arrival.row), arrival.row);
    };
    arrivals_.clear();
    for (const Feed& feed : feeds_) {
      const std::size_t earlier = arrivals_.size();
      arrivals_.resize(earlier + feed.selection->size());
      const auto own = arrivals_.begin() + static_cast<std::ptrdiff_t>(earlier);
      std::ranges::transform(*feed.selection, own, [&](const enrichment::Selected& event) {
        return reasoning::Arrival{position_of(feed.stream, event.row).cause, feed.source, feed.stream,
                                  event.row};
      });
      std::ranges::inplace_merge(arrivals_, own, {}, order_of);
    }
    reasoner_->run({arrivals_, round.batches, round.events_before, round.clock, round.is_last});
  }

  cep::Pending pending() override { return {.last_deadline = reasoner_->last_deadline()}; }
  [[nodiscard]] std::size_t memory() const override { return reasoner_->memory(); }
  [[nodiscard]] std::string ways_to_save_memory() const override {
    return "less is kept with shorter windows, and with joins on shared variables";
  }
  void mark(model::LiveTerms& live) override { reasoner_->mark(live); }
  void save(model::StateWriter& out) override { reasoner_->save(out); }
  void restore(model::StateReader& in, model::Time /*clock*/) override { reasoner_->restore(in); }

 private:
  struct Feed {
    const enrichment::Selection* selection = nullptr;
    std::uint32_t source = 0;
    std::uint32_t stream = 0;
  };

  std::unique_ptr<reasoning::Reasoner> reasoner_;
  std::vector<Feed> feeds_;
  std::vector<reasoning::Arrival> arrivals_;
};

}  // namespace

std::unique_ptr<Stage> make_reasoning_stage(const reasoning::Surroundings& surroundings,
                                            const planner::Demand& demand,
                                            const planner::ReasonerDemand& wanted,
                                            enrichment::Enricher& enricher, Stage::Output output) {
  return std::make_unique<ReasoningStage>(surroundings, demand, wanted, enricher, std::move(output));
}

}  // namespace semcep::engine
