#pragma once

#include <memory>
#include <optional>

#include "engine/stage.h"
#include "enrichment/enricher.h"
#include "reasoning/reasoner.h"

namespace semcep::engine {

// A query or rules, fed the events of their sources in order.
class ReasoningStage final : public Stage {
 public:
  // How `why` looks in. Either may be empty.
  struct Probe {
    // False withholds the event.
    std::function<bool(const reasoning::Arrival&, const model::EventBatch&)> admits;
    // `follows` counts the arrivals up to the one that brought the row about, unless the clock did.
    std::function<void(std::size_t output, const model::ResultRow&, std::optional<std::uint64_t> follows)>
        sees;
  };

  ReasoningStage(const reasoning::Surroundings& surroundings, const planner::Demand& demand,
                 const planner::ReasonerDemand& wanted, enrichment::Enricher& enricher, Output output);

  void run(const Round& round, const Positions& positions) override;

  cep::Pending pending() override { return {.last_deadline = reasoner_->last_deadline()}; }
  [[nodiscard]] std::size_t memory() const override { return reasoner_->memory(); }
  [[nodiscard]] std::string ways_to_save_memory() const override {
    return "less is kept with shorter windows, and with joins on shared variables";
  }
  void mark(model::LiveTerms& live) override { reasoner_->mark(live); }
  void save(model::StateWriter& out) override { reasoner_->save(out); }
  void restore(model::StateReader& in, model::Time /*clock*/) override { reasoner_->restore(in); }

  void attach(Probe probe) { probe_ = std::move(probe); }
  [[nodiscard]] reasoning::Reasoner& reasoner() { return *reasoner_; }
  [[nodiscard]] const std::vector<std::uint64_t>& events() const { return events_; }  // by source
  [[nodiscard]] const std::vector<std::uint64_t>& rows() const { return rows_; }      // by output

 private:
  struct Feed {
    const enrichment::Selection* selection = nullptr;
    std::uint32_t source = 0;
    std::uint32_t stream = 0;
  };

  void apply_probe(const Round& round);
  void take(std::size_t output, const model::ResultRow& row, std::uint64_t cause);

  Output output_;
  std::vector<std::size_t> producers_;
  std::vector<std::uint64_t> events_;
  std::vector<std::uint64_t> rows_;
  std::unique_ptr<reasoning::Reasoner> reasoner_;
  std::vector<Feed> feeds_;
  std::vector<reasoning::Arrival> arrivals_;

  Probe probe_;
  // Several arrivals may share a cause, so for `sees` each is given its number instead. These are the true
  // causes of the round's.
  std::vector<std::uint64_t> causes_;
  std::uint64_t earlier_arrivals_ = 0;
};

}  // namespace semcep::engine
