#pragma once

#include <functional>
#include <vector>

#include "cep/detector.h"
#include "engine/merger.h"
#include "engine/position.h"
#include "enrichment/enricher.h"

namespace semcep::engine {

// One statement: feeds its detector, in their order, the events that enrichment has selected for its steps.
class Stage {
 public:
  using Output = std::function<void(const model::ResultRow&, Position)>;
  // For each stream of complex events, where each of a round's events stands.
  using Positions = std::vector<std::vector<Position>>;

  Stage(const patterns::Program& program, const planner::Demand& all, const planner::StatementDemand& demand,
        enrichment::Enricher& enricher, model::TermTable& terms, cep::Budget& budget, Output output);

  void run(const Round& round, const Positions& positions);
  [[nodiscard]] cep::Detector& detector() { return detector_; }

 private:
  struct Cursor {
    const enrichment::Selection* selection = nullptr;
    std::optional<std::size_t> step;  // none: these events only count
    const std::vector<std::size_t>* columns = nullptr;
    const enrichment::Selected* next = nullptr;
    const enrichment::Selected* end = nullptr;
  };
  struct Input {
    static constexpr std::uint32_t kEnd = ~std::uint32_t{0};
    cep::Arrivals arrivals;
    std::vector<Cursor> cursors;
    std::uint32_t row = kEnd;  // the next
  };

  Input& input_of(std::size_t stream, const patterns::Step& step, const std::vector<std::size_t>* columns);
  static void rewind(Input& input);
  [[nodiscard]] Input* earliest_input();
  [[nodiscard]] Position position_of(const Input& input) const;
  void push_next(Input& input);
  void write(const model::ResultRow& row, cep::Moment moment);

  std::size_t statement_;
  Output output_;
  cep::Detector detector_;
  std::vector<Input> inputs_;

  const Positions* positions_ = nullptr;
  const Input* at_hand_ = nullptr;
  std::vector<cep::Offer> offers_;
};

}  // namespace semcep::engine
