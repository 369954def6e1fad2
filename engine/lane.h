#pragma once

#include <functional>
#include <vector>

#include "cep/detector.h"
#include "cep/snapshot.h"
#include "engine/merger.h"
#include "engine/position.h"
#include "engine/sieve.h"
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
    model::Budget& budget;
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

  void begin(const Round& round, const Positions& positions);
  // Returns true at the end of the round, and false after an event during which `pause` was called.
  bool go_on();
  void pause() { is_paused_ = true; }
  // What brought about a match of the latest round.
  [[nodiscard]] std::uint64_t cause_of(const cep::Moment& moment) const;
  [[nodiscard]] cep::Detector& detector() { return detector_; }
  [[nodiscard]] const cep::Detector& detector() const { return detector_; }

  void save(cep::Snapshot& snapshot) { detector_.save(wiring(), snapshot); }
  void restore(const cep::Snapshot& snapshot, model::Time clock);

 private:
  struct Input {
    cep::Arrivals arrivals;
    std::span<Cursor> cursors;
    std::uint32_t row = Cursor::kEnd;  // the next
  };

  void add_cursors(const Context& context, const std::vector<std::vector<std::size_t>>& tests,
                   bool are_offered);
  void add_input(const Context& context, std::span<Cursor> cursors);
  [[nodiscard]] const Input& input_of(std::size_t stream) const;
  [[nodiscard]] cep::Wiring wiring() const;
  [[nodiscard]] bool is_own(std::uint64_t partition_hash) const;
  void find_own_rows(const Input& input);
  void keep_share();
  void fetch(const Input& input) const;
  [[nodiscard]] Input* earliest_input();
  [[nodiscard]] Position position_of(const Input& input, std::uint32_t row) const;
  void push_next(Input& input);

  std::vector<Cursor> cursors_;  // by stream, then by step
  std::vector<Input> inputs_;
  Share share_;
  Sieve sieve_;
  cep::Detector detector_;
  std::vector<cep::Offer> offers_;
  const Positions* positions_ = nullptr;
  model::Time clock_ = model::kDawn;
  bool is_paused_ = false;

  const model::TermTable& terms_;
  bool reads_complex_events_ = false;
  std::vector<std::uint32_t> is_own_row_;
  enrichment::Selection own_;  // room for its share of a round
};

}  // namespace semcep::engine
