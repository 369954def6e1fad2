#pragma once

#include <deque>

#include "engine/federation/portion.h"
#include "engine/stage.h"

namespace semcep::engine::federation {

// Stands in for a statement that runs on another node. It reports each row where the statement would have:
// with the event that caused it, or when this run's clock has come to its time.
class RemoteStage final : public Stage {
 public:
  // `producers` are the statement's. It reads `stream` alone.
  RemoteStage(std::size_t stream, std::vector<std::size_t> producers, Output output)
      : stream_(stream), producers_(std::move(producers)), output_(std::move(output)) {}

  // In their order, and before the events and the clock that they came with. A row's producer counts among
  // the statement's.
  void add(RemoteRow row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::size_t waiting() const { return rows_.size(); }

  void run(const Round& round, const Positions& positions) override;

  [[nodiscard]] cep::Pending pending() override { return {}; }
  [[nodiscard]] std::size_t memory() const override { return 0; }
  [[nodiscard]] std::string ways_to_save_memory() const override { return "have it report fewer rows"; }
  void mark(model::LiveTerms& live) override;
  void save(model::StateWriter& out) override;
  void restore(model::StateReader& in, model::Time clock) override;

 private:
  std::size_t stream_;
  std::vector<std::size_t> producers_;
  Output output_;
  std::deque<RemoteRow> rows_;
  model::Time clock_ = model::kDawn;  // of the round before
};

}  // namespace semcep::engine::federation
