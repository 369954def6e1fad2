// Runs the statements of a program on rounds of events. Each statement takes a whole round in turn, and its
// matches are events of the same round for the later ones.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include "engine/checkpoint/fingerprints.h"
#include "engine/pattern_stage.h"
#include "model/packed_graph.h"

namespace semcep::engine {

class ReasoningStage;

class Pipeline {
 public:
  // `emitted` numbers the producers that go to the sink, in the order of its schemas.
  Pipeline(const patterns::Program& program, const planner::Demand& demand,
           const std::vector<std::size_t>& emitted, enrichment::Enricher& enricher, kb::Knowledge& knowledge,
           model::TermTable& terms, model::ResultSink& sink, std::size_t max_memory,
           const Parallelism& parallelism, const std::atomic<bool>* stop);

  // A round with the right batches, for a Merger to fill.
  [[nodiscard]] Round& round() { return round_; }
  void run_round();
  // After the last round. To close the windows, the clock moves on until nothing is pending.
  void end_input(bool close_windows);

  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] const std::vector<std::uint64_t>& matches() const { return matches_; }  // by schema
  [[nodiscard]] std::uint64_t count_pending();
  [[nodiscard]] model::Time last_deadline();
  void mark(model::LiveTerms& live);
  // The reasoner must be in the demand.
  [[nodiscard]] ReasoningStage& stage_of(std::size_t reasoner) { return *reasoning_stages_.at(reasoner); }

  // It sees every row as it is found, also those that are not emitted.
  void watch(Stage::Output watcher) { watcher_ = std::move(watcher); }
  // Has another stage report for the statement whose first producer this is. Call it before `restore`.
  void delegate(std::size_t producer, const std::function<std::unique_ptr<Stage>(Stage::Output)>& make);
  // What a checkpoint calls the state of a statement.
  [[nodiscard]] static std::string part_of(const std::string& statement, bool is_delegated);

  // Between rounds.
  void save(Checkpoint& checkpoint, const Fingerprints& fingerprints);
  // Before the first. Returns the names of the statements that start afresh.
  std::vector<std::string> restore(const Checkpoint& checkpoint, const Fingerprints& fingerprints);

 private:
  struct Statement {
    std::unique_ptr<Stage> stage;
    std::vector<std::size_t> producers;
    std::string name;
    std::unique_ptr<Stage> replaced;  // if it is delegated
  };
  struct Held {
    Position position;
    std::size_t schema = 0;
    model::Time start = 0;
    std::size_t first_cell = 0;
    std::size_t cells = 0;
  };

  void take(const model::ResultRow& row, const Position& position);
  void derive(const patterns::Producer& producer, const model::ResultRow& row, const Position& position);
  void pack_graph(std::size_t stream, std::span<const model::Value> triples);
  bool restore_stream(std::size_t stream, std::string_view bytes, const std::string& fingerprint);
  void run_stages();
  void write_held();
  void heed_stop(const kb::Knowledge& knowledge);
  [[noreturn]] void fail_for_memory();

  const patterns::Program& program_;
  enrichment::Enricher& enricher_;
  model::TermTable& terms_;
  model::ResultSink& sink_;
  model::Budget budget_;
  const std::atomic<bool>* stop_;
  std::optional<std::chrono::steady_clock::time_point> stop_seen_;  // in this round
  std::vector<Statement> statements_;
  std::map<std::size_t, ReasoningStage*> reasoning_stages_;  // among those, by reasoner
  std::vector<std::optional<std::size_t>> schemas_;          // by producer, if it is emitted
  model::GraphPacker packer_;
  Stage::Output watcher_;

  Round round_;
  Positions positions_;
  // Where several statements are emitted, their rows are held to the end of the round, to be put in order.
  std::vector<Held> held_;
  std::vector<model::Value> held_cells_;
  std::uint64_t events_ = 0;
  std::vector<std::uint64_t> matches_;
};

}  // namespace semcep::engine
