#include "engine/reasoning_stage.h"

#include <algorithm>
#include <utility>

#include "patterns/dependencies.h"

namespace semcep::engine {

ReasoningStage::ReasoningStage(const reasoning::Surroundings& surroundings, const planner::Demand& demand,
                               const planner::ReasonerDemand& wanted, enrichment::Enricher& enricher,
                               Output output)
    : output_(std::move(output)),
      producers_(patterns::producers_of(surroundings.program, wanted.reasoner)),
      events_(wanted.source_tests.size()),
      rows_(producers_.size()),
      reasoner_(reasoning::make_reasoner(surroundings, wanted.reasoner,
                                         std::bind_front(&ReasoningStage::take, this))) {
  for (std::uint32_t source = 0; source < wanted.source_tests.size(); ++source) {
    for (const std::size_t test : wanted.source_tests[source])
      feeds_.push_back(
          {&enricher.selection(test), source, static_cast<std::uint32_t>(demand.tests[test].stream)});
  }
}

void ReasoningStage::run(const Round& round, const Positions& positions) {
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
    events_[feed.source] += feed.selection->size();
  }
  apply_probe(round);
  reasoner_->run({arrivals_, round.batches, round.events_before, round.clock, round.is_last});
}

void ReasoningStage::apply_probe(const Round& round) {
  if (probe_.admits) {
    std::size_t kept = 0;
    for (const reasoning::Arrival& arrival : arrivals_) {
      if (probe_.admits(arrival, round.batches[arrival.stream])) {
        arrivals_[kept++] = arrival;
      } else {
        --events_[arrival.source];
      }
    }
    arrivals_.resize(kept);
  }
  if (!probe_.sees) return;
  earlier_arrivals_ += causes_.size();
  causes_.clear();
  for (reasoning::Arrival& arrival : arrivals_)
    causes_.push_back(std::exchange(arrival.cause, causes_.size() + 1));
}

void ReasoningStage::take(std::size_t output, const model::ResultRow& row, std::uint64_t cause) {
  ++rows_[output];
  if (probe_.sees) {
    const bool has_arrival = cause != model::kBeforeEvents && cause != model::kAfterEvents;
    probe_.sees(output, row, has_arrival ? std::optional(earlier_arrivals_ + cause) : std::nullopt);
    if (has_arrival) cause = causes_[cause - 1];
  }
  output_(row, {row.time, cause, producers_[output] + 1});
}

}  // namespace semcep::engine
