#include "engine/service/deployment.h"

#include <fmt/core.h>

namespace semcep::engine::service {
namespace {

using Kind = Refusal::Kind;

Refusal refusal_of(const std::string& name, const Checked& checked) {
  const Finding& error = *checked.first_error();
  const std::string place = error.begin ? fmt::format("{}:{}:{}: ", error.file.empty() ? name : error.file,
                                                      error.begin->line, error.begin->column)
                                        : "";
  Refusal refusal(Kind::kUnfit, place + error.message, error.hint);
  refusal.findings = checked.findings;
  return refusal;
}

}  // namespace

Deployment::Deployment(std::string name, Commons& commons)
    : name_(std::move(name)),
      commons_(commons),
      history_(std::make_shared<History>(commons.setup.options().history_size)) {}

Deployment::Current Deployment::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

void Deployment::make_current(Current next) {
  const std::lock_guard lock(mutex_);
  std::swap(current_, next);
}

void Deployment::note(const std::string& text) const {
  history_->activity.add_note(text);
  if (const auto& notify = commons_.setup.options().run.notify) notify("[" + name_ + "] " + text);
}

Deployment::Current Deployment::prepare(Revision revision, const Inlets& before) const {
  Checked checked = commons_.setup.check(name_, revision);
  if (checked.first_error() != nullptr) throw refusal_of(name_, checked);
  const connectors::JournalOptions journals{.folder = commons_.folder.posted(name_),
                                            .capacity = commons_.setup.options().queue_size,
                                            .notify = std::bind_front(&Deployment::note, this)};
  return {std::make_shared<Revision>(std::move(revision)),
          std::make_shared<Inlets>(std::move(checked.streams), before, journals)};
}

std::shared_ptr<Worker> Deployment::start(const Current& what, std::shared_ptr<Worker> predecessor,
                                          std::function<void()> commit) const {
  Worker::Task task{what.revision,
                    what.inlets,
                    commons_.setup.run_options(name_, *what.revision),
                    commons_.setup.outputs_of(name_, what.revision->definition),
                    std::move(predecessor),
                    std::move(commit)};
  task.logs = commons_.publications.logs_of(name_);
  task.options.checkpoint = commons_.folder.checkpoints(name_);
  task.options.notify = std::bind_front(&Deployment::note, this);
  return std::make_shared<Worker>(std::move(task), history_);
}

void Deployment::resume(Revision revision) {
  try {
    Current next = prepare(revision, {});
    next.worker = start(next);
    make_current(std::move(next));
  } catch (const std::exception& failure) {
    fail(std::move(revision), failure.what());
  }
}

void Deployment::fail(Revision revision, const std::string& error) {
  note("error: " + error);
  make_current({.revision = std::make_shared<Revision>(std::move(revision)), .error = error});
}

std::optional<std::uint64_t> Deployment::deploy(Definition definition) {
  const std::lock_guard lock(changing_);
  if (is_closing_) return std::nullopt;
  const Current before = current();
  const std::uint64_t number = before.revision ? before.revision->number + 1 : 1;
  const bool had_folder = commons_.folder.has_folder(name_);
  try {
    replace(before, prepare({std::move(definition), number, wall_clock()}, *before.inlets));
  } catch (...) {
    if (!before.revision) is_closing_ = true;
    if (!had_folder) commons_.folder.remove(name_);
    throw;
  }
  note(fmt::format("note: revision {} runs", number));
  return number;
}

void Deployment::replace(Current before, Current next) {
  std::exception_ptr unwritten;
  const auto commit = [this, &unwritten, revision = next.revision] {
    try {
      commons_.folder.write(name_, *revision);
    } catch (...) {
      unwritten = std::current_exception();
      throw;
    }
  };
  try {
    next.worker = start(next, before.worker, commit);
    const Worker::Condition condition = next.worker->await_start(is_closing_);
    if (unwritten) std::rethrow_exception(unwritten);
    if (!condition.has_started && is_removed_) throw Refusal(Kind::kConflict, "it was removed as it started");
    if (!condition.has_started && is_closing_) throw Refusal(Kind::kStopping, "it was stopped as it started");
    if (!condition.has_started) throw refusal_for(Kind::kUnfit, condition.error);
  } catch (...) {
    next = {};
    if (before.worker && before.worker->was_stopped() && !is_closing_) {
      before.worker = start(before);
      make_current(std::move(before));
    }
    throw;
  }
  {
    const std::lock_guard lock(commons_.posting);
    before.inlets->retire(*next.inlets);
  }
  make_current(next);
  next.inlets->sweep(commons_.folder.posted(name_));
}

void Deployment::ask_to_close() {
  is_closing_ = true;
  if (const std::shared_ptr<Worker> worker = current().worker) worker->ask_to_stop();
}

void Deployment::stop() {
  const Current last = current();
  {
    const std::lock_guard lock(commons_.posting);
    last.inlets->retire({});
  }
  if (last.worker) last.worker->stop();
  history_->matches.close();
}

void Deployment::close() {
  ask_to_close();
  const std::lock_guard lock(changing_);
  stop();
}

void Deployment::remove() {
  is_removed_ = true;
  ask_to_close();
  const std::lock_guard lock(changing_);
  if (!current().revision) return;
  stop();
  commons_.folder.remove(name_);
  make_current({});
  note("note: removed");
}

Deployment::Status Deployment::status() const {
  const Current now = current();
  const Worker::Condition without_worker{now.error.empty() ? State::kStarting : State::kFailed, now.error};
  return {now.worker ? now.worker->condition() : without_worker, now.revision, now.inlets};
}

std::string Deployment::plan() const {
  const std::shared_ptr<Worker> worker = current().worker;
  std::string plan = worker ? worker->plan() : "";
  if (plan.empty())
    throw Refusal(Kind::kConflict,
                  "'" + name_ + "' has no plan to show: it is not running, or waits for its knowledge");
  return plan;
}

}  // namespace semcep::engine::service
