#pragma once

#include <functional>
#include <vector>

#include "cep/detector.h"
#include "engine/merger.h"
#include "engine/position.h"
#include "enrichment/enricher.h"

namespace semcep::engine {

// A detector for a share of a statement's partitions. It is fed, in their order, the events that enrichment
// has selected for the steps. It is aligned so that lanes write to no common cache line.
class alignas(64) Lane {
 public:
  struct Context {
    const patterns::Program& program;
    const planner::Demand& demand;
    const planner::StatementDemand& statement;
    enrichment::Enricher& enricher;
    model::TermTable& terms;
    cep::Budget& budget;
  };
  struct Share {
    std::size_t number = 0;
    std::size_t of = 1;
  };

  Lane(const Context& context, Share share, cep::Output output);

  // Of all lanes together, once for each step that they may take.
  [[nodiscard]] std::size_t selected_events() const;
  // Whether time, stream and number tell the order of any two of its events.
  [[nodiscard]] bool has_plain_order() const { return inputs_.size() == 1 || !reads_complex_events_; }

  void run(const Round& round, const Positions& positions);
  // What brought about a match of the latest round.
  [[nodiscard]] std::uint64_t cause_of(const cep::Moment& moment) const;
  [[nodiscard]] cep::Detector& detector() { return detector_; }
  [[nodiscard]] const cep::Detector& detector() const { return detector_; }

 private:
  static constexpr std::uint32_t kEnd = ~std::uint32_t{0};
  static constexpr enrichment::Selected kPastTheEnd{kEnd};

  struct Cursor {
    const enrichment::Selection* selection = nullptr;
    std::size_t step = 0;
    const std::vector<std::size_t>* columns = nullptr;
    int is_offered = 0;  // else these events only count
    std::uint32_t row = kEnd;
    const enrichment::Selected* next = nullptr;
    const enrichment::Selected* end = nullptr;
    enrichment::Selection own;  // room for this lane's share

    void move_to(const enrichment::Selected* place) {
      next = place == end ? &kPastTheEnd : place;
      row = next->row;
    }
  };
  struct Input {
    cep::Arrivals arrivals;
    std::vector<Cursor> cursors;
    std::uint32_t row = kEnd;  // the next
    std::int64_t events = 0;   // up to the end of the latest round
  };

  Input& input_of(std::size_t stream, const patterns::Step& step, const std::vector<std::size_t>* columns);
  void rewind(Input& input) const;
  void keep_share(const Input& input, Cursor& cursor) const;
  [[nodiscard]] Input* earliest_input();
  [[nodiscard]] Position position_of(const Input& input, std::uint32_t row) const;
  void push_next(Input& input);

  Share share_;
  const model::TermTable& terms_;
  cep::Detector detector_;
  std::vector<Input> inputs_;
  bool reads_complex_events_ = false;

  const Positions* positions_ = nullptr;
  std::vector<cep::Offer> offers_;
};

}  // namespace semcep::engine
