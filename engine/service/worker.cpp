#include "engine/service/worker.h"

#include <algorithm>

#include "engine/explain/running.h"
#include "engine/service/outputs.h"
#include "engine/session.h"
#include "model/byte_reader.h"

namespace semcep::engine::service {
namespace {

constexpr std::chrono::milliseconds kGlance(50);
constexpr std::chrono::seconds kLongestWaitForPlan(2);

std::string part_of(const StreamLog& log) { return "published " + log.schema().name; }

// Makes the logs part of the session's checkpoints. It borrows them.
void publish(const std::vector<std::shared_ptr<StreamLog>>& logs, Session::Hooks& hooks) {
  for (const auto& log : logs) hooks.published.push_back(log->schema().name);
  hooks.resume = [&logs](const Checkpoint& checkpoint) {
    for (const auto& log : logs) log->resume(checkpoint.part(part_of(*log)));
  };
  hooks.save = [&logs](Checkpoint& checkpoint) {
    for (const auto& log : logs) checkpoint.parts[part_of(*log)] = log->save();
  };
  hooks.commit = [&logs] { std::ranges::for_each(logs, &StreamLog::commit); };
}

void append_round(StreamLog& log, Session& session) {
  const std::vector<patterns::Stream>& streams = session.job().program.streams;
  const auto stream = std::ranges::find_if(
      streams, [&](const patterns::Stream& each) { return each.schema.name == log.schema().name; });
  const Round& round = session.replay().round();
  const model::EventBatch& events = round.batches[stream - streams.begin()];
  log.append(events, round.clock, session.job().terms);
  if (events.size() > 0) session.hasten_checkpoint();
}

}  // namespace

Worker::Worker(Task task, std::shared_ptr<History> history)
    : task_(std::move(task)), history_(std::move(history)) {
  task_.options.stop = &is_stopping_;
  task_.options.inputs = task_.inlets->inputs();
  task_.options.on_reject = std::bind_front(&Activity::add_reject, &history_->activity);
  thread_ = std::thread(&Worker::work, this);
}

void Worker::stop() {
  ask_to_stop();
  std::call_once(joined_, [this] { thread_.join(); });
}

void Worker::work() {
  std::string error;
  try {
    run_session();
    if (!is_stopping_) error = "its inputs have ended";
  } catch (const model::Stopped&) {
    // It was not waited for.
  } catch (const std::bad_alloc&) {
    error = "out of memory";
  } catch (const std::exception& failure) {
    error = model::trimmed(failure.what());
  }
  if (!error.empty()) task_.options.notify("error: " + error);
  // Until it has taken over, the logs are its predecessor's.
  if (!error.empty() && !task_.predecessor) std::ranges::for_each(task_.logs, &StreamLog::suspend);
  const std::lock_guard lock(mutex_);
  condition_.state = error.empty() ? State::kStarting : State::kFailed;
  condition_.error = std::move(error);
  has_ended_ = true;
  changed_.notify_all();
}

void Worker::run_session() {
  std::optional<explain::RunningPlan> plan;
  RunStats counted;
  Session::Hooks hooks;
  hooks.open_transport = std::bind_front(&Inlets::open, task_.inlets);
  hooks.take_over = [this] {
    if (const std::shared_ptr<Worker> predecessor = std::move(task_.predecessor)) predecessor->stop();
  };
  hooks.open_sink = [this](const std::vector<model::ResultSchema>& schemas, connectors::SinkOptions options,
                           const model::TermTable& terms) {
    return open_outputs(history_->matches, task_.revision, task_.outputs, schemas, std::move(options), terms);
  };
  publish(task_.logs, hooks);
  hooks.after_round = [&](Session& session) {
    for (const auto& log : task_.logs) append_round(*log, session);
    Replay& replay = session.replay();
    history_->events.add(session.job(), replay.round());
    RunStats stats;
    replay.count(stats);
    history_->activity.count(counted, stats, replay.clock());
    counted = std::move(stats);
    plan->count_round();
    if (wants_plan_) offer_plan([&] { return plan->as_json(); });
  };

  Session session(task_.options, std::move(hooks));
  session.replay().count(counted);
  plan.emplace(task_.options, session.job(), session.replay());
  if (task_.commit) task_.commit();
  history_->events.forget_after(session.replay().clock());
  {
    const std::lock_guard lock(mutex_);
    condition_ = {.state = State::kRunning, .has_started = true, .started_afresh = session.started_afresh()};
    changed_.notify_all();
  }
  session.run();
}

Worker::Condition Worker::condition() const {
  const std::lock_guard lock(mutex_);
  return condition_;
}

Worker::Condition Worker::await_start(const std::atomic<bool>& cancel) {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, kGlance, [this] { return condition_.has_started || has_ended_; })) {
    if (cancel) ask_to_stop();
  }
  return condition_;
}

void Worker::offer_plan(const std::function<std::string()>& describe) {
  std::string plan = describe();
  const std::lock_guard lock(mutex_);
  wants_plan_ = false;
  plan_ = std::move(plan);
  ++plans_;
  changed_.notify_all();
}

std::string Worker::plan() {
  std::unique_lock lock(mutex_);
  wants_plan_ = true;
  changed_.wait_for(lock, kLongestWaitForPlan, [this, seen = plans_] { return plans_ > seen || has_ended_; });
  return plan_;
}

}  // namespace semcep::engine::service
