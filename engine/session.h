#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "connectors/sink.h"
#include "engine/checkpoint/folder.h"
#include "engine/replay.h"

namespace semcep::engine {

// One run, from opening its inputs, knowledge and output to its last checkpoint. It borrows the options.
class Session {
 public:
  // For a front that feeds or watches a run itself. Each may be empty, and is called on the run's thread.
  struct Hooks {
    connectors::TransportFactory open_transport;
    // In place of connectors::open_sink, whose arguments it gets.
    std::function<std::unique_ptr<connectors::Sink>(std::vector<model::ResultSchema>,
                                                    const connectors::SinkOptions&, const model::TermTable&)>
        open_sink;
    // Once the program and its knowledge are ready, and before the checkpoints, inputs and output are opened.
    // Until then, another run may be using them.
    std::function<void()> take_over;
    // With live sources, there is a round at least every 50 ms, if only an empty one.
    std::function<void(Session&)> after_round;
    // For state of the front's own: it is resumed from a checkpoint, is put into one, and that is on disk.
    std::function<void(const Checkpoint&)> resume;
    std::function<void(Checkpoint&)> save;
    std::function<void()> commit;
    std::vector<std::string> published;  // as Origin has it
  };

  // Resumes the newest checkpoint, if there is one. Throws model::Error, and model::Stopped.
  explicit Session(const RunOptions& options, Hooks hooks = {});

  // Until the inputs end or `stop` is set. Throws model::Error; the matches until then have been written.
  void run();

  // The next one is taken as soon as its share of the time allows.
  void hasten_checkpoint() { checkpoint_due_ = std::min(checkpoint_due_, checkpoint_allowed_); }

  [[nodiscard]] Job& job() { return job_; }
  [[nodiscard]] Replay& replay() { return *replay_; }
  // The statements of a resumed run that are new, or have changed.
  [[nodiscard]] const std::vector<std::string>& started_afresh() const { return replay_->started_afresh(); }
  [[nodiscard]] std::uint64_t checkpoints() const { return checkpoints_; }  // that it has written

 private:
  using Clock = std::chrono::steady_clock;

  void open_sink();
  [[nodiscard]] Checkpoint resume_sink();
  void tell_of_resuming() const;
  void after_round();
  void take_checkpoint();
  void abandon_sink();

  const RunOptions& options_;
  Hooks hooks_;
  Job job_;
  std::optional<CheckpointFolder> folder_;
  std::unique_ptr<connectors::Sink> sink_;
  std::optional<kb::Knowledge> knowledge_;
  std::optional<Replay> replay_;
  bool is_resumed_ = false;
  Clock::time_point checkpoint_due_;
  Clock::time_point checkpoint_allowed_;
  std::uint64_t checkpoints_ = 0;
};

}  // namespace semcep::engine
