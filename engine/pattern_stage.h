#pragma once

#include <memory>
#include <vector>

#include "engine/lane.h"
#include "engine/stage.h"

namespace semcep::engine {

struct Parallelism {
  connectors::Threads threads;
  std::size_t threads_asked = 1;  // which may be more than the machine has
  std::size_t rows_ahead = 1;     // that a lane may find before it waits for them to be written
};

// A complex event. With PARTITION BY and several threads, its partitions are dealt to lanes that run side by
// side, and their matches are merged into the order that one lane would give.
class PatternStage final : public Stage {
 public:
  PatternStage(const Lane::Context& context, const Parallelism& parallelism, Output output);

  void run(const Round& round, const Positions& positions) override;

  [[nodiscard]] cep::Pending pending() override;
  [[nodiscard]] std::size_t memory() const override;
  [[nodiscard]] std::string ways_to_save_memory() const override;
  void mark(model::LiveTerms& live) override;

  // The number of lanes may differ.
  void save(model::StateWriter& out) override;
  void restore(model::StateReader& in, model::Time clock) override;

 private:
  struct Found {
    model::Time time = 0;
    model::Time start = 0;
    cep::Moment moment;
    std::size_t cells = 0;
  };
  // The rows that a lane has found, and that wait for their turn.
  struct alignas(64) Findings {
    std::vector<Found> rows;
    std::vector<model::Value> cells;
    std::size_t next_row = 0;
    std::size_t next_cell = 0;
    bool is_done = false;

    void drop_written();
  };

  void run_lanes(const Round& round, const Positions& positions);
  void take(std::size_t lane, const model::ResultRow& row, const cep::Moment& moment);
  void write(const model::ResultRow& row, const cep::Moment& moment);
  [[nodiscard]] Findings* earliest_findings();
  void write_findings();

  const patterns::Program& program_;
  const patterns::ComplexEvent& event_;
  cep::Moment moment_{.number = -1};  // of the last row
  Position position_;
  Parallelism parallelism_;
  Output output_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Findings> findings_;  // by lane, if there are several
};

}  // namespace semcep::engine
