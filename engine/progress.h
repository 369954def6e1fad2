#pragma once

#include <chrono>
#include <optional>

#include "connectors/source.h"
#include "engine/run.h"
#include "model/result.h"

namespace semcep::kb {
struct LoadProgress;
}

namespace semcep::engine {

RunProgress progress_of(const kb::LoadProgress& load);

// Tells RunOptions::on_progress how far a replay is. It borrows the options and the sink.
class ProgressMeter final : model::ResultSink {
 public:
  ProgressMeter(const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
                model::ResultSink& sink);
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter() override { withdraw(); }

  // Where the matches have to go, so that they never run into the progress on one terminal.
  model::ResultSink& sink() { return shares_terminal_ ? *this : sink_; }

  // For SourceOptions::on_progress.
  void advance(const connectors::Advance& advance);
  // After each round, with all events so far.
  void replayed(std::uint64_t events);

 private:
  using Clock = std::chrono::steady_clock;

  void write(std::size_t schema, const model::ResultRow& row) override;
  void flush() override { sink_.flush(); }
  void finish() override { sink_.finish(); }

  [[nodiscard]] RunProgress progress() const;
  void report();
  void withdraw();

  const RunOptions& options_;
  model::ResultSink& sink_;
  bool shares_terminal_;
  std::optional<std::uint64_t> total_bytes_;
  connectors::Advance checked_;
  connectors::Advance read_;
  std::uint64_t replayed_ = 0;
  Clock::time_point due_;
  bool reported_ = false;
};

}  // namespace semcep::engine
