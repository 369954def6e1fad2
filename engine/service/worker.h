#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/service/activity.h"
#include "engine/service/event_record.h"
#include "engine/service/inlets.h"
#include "engine/service/match_ring.h"
#include "engine/service/stream_log.h"

namespace semcep::engine::service {

// What the revisions of a program leave behind, one after the other.
struct History {
  explicit History(std::size_t bytes) : matches(bytes), events(bytes) {}

  MatchRing matches;
  EventRecord events;
  Activity activity;
};

enum class State : std::uint8_t { kStarting, kRunning, kFailed };

// Runs one revision on a thread of its own. Any thread may use it.
class Worker {
 public:
  struct Task {
    std::shared_ptr<const Revision> revision;
    std::shared_ptr<const Inlets> inlets;
    RunOptions options;
    std::vector<std::string> outputs;
    std::shared_ptr<Worker> predecessor;  // is stopped once this has its knowledge, and no sooner
    // Comes before the first event or checkpoint, so if it throws, the state is still the predecessor's.
    std::function<void()> commit;
    std::vector<std::shared_ptr<StreamLog>> logs;  // of the streams that it publishes
  };

  struct Condition {
    State state = State::kStarting;  // also once it has been stopped
    std::string error;
    bool has_started = false;
    std::vector<std::string> started_afresh;
  };

  Worker(Task task, std::shared_ptr<History> history);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  void ask_to_stop() { is_stopping_ = true; }
  // Waits for the last checkpoint.
  void stop();
  [[nodiscard]] bool was_stopped() const { return is_stopping_; }

  [[nodiscard]] Condition condition() const;
  // Waits until it runs or has ended. Once `cancel` is set, it is asked to stop.
  Condition await_start(const std::atomic<bool>& cancel);

  // As JSON, from between two rounds. While a round takes long, it is an earlier one, or empty.
  [[nodiscard]] std::string plan();

 private:
  void work();
  void run_session();
  void offer_plan(const std::function<std::string()>& describe);

  Task task_;
  std::shared_ptr<History> history_;
  std::atomic<bool> is_stopping_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Condition condition_;
  bool has_ended_ = false;
  std::atomic<bool> wants_plan_ = false;
  std::uint64_t plans_ = 0;
  std::string plan_;

  std::once_flag joined_;
  std::thread thread_;
};

}  // namespace semcep::engine::service
