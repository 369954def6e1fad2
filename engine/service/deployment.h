#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "engine/service/publications.h"
#include "engine/service/state_folder.h"
#include "engine/service/worker.h"

namespace semcep::engine::service {

// What all programs of a service share.
struct Commons {
  explicit Commons(ServiceOptions options) : setup(std::move(options)), folder(setup.options().state) {}

  Setup setup;
  StateFolder folder;
  Publications publications{setup};
  std::mutex posting;  // so that a post reaches all of its queues or none, and all see one order
};

// A named program through all of its revisions. Any thread may use it.
class Deployment {
 public:
  struct Status : Worker::Condition {
    std::shared_ptr<const Revision> revision;  // null until the first has started
    std::shared_ptr<const Inlets> inlets;
  };

  // It borrows `commons`.
  Deployment(std::string name, Commons& commons);

  // At the start of the service; it does not wait. One that no longer compiles is failed.
  void resume(Revision revision);
  void fail(Revision revision, const std::string& error);

  // Returns the number of the revision once it runs and is on disk; none if this has been closed. Throws
  // Refusal, and the revision before it then goes on.
  std::optional<std::uint64_t> deploy(Definition definition);

  void ask_to_close();
  [[nodiscard]] bool is_closing() const { return is_closing_; }
  // Stops for good, with a checkpoint. Subscribers get what is left.
  void close();
  // The same, and deletes its state. A start that is under way is given up.
  void remove();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Status status() const;
  [[nodiscard]] const History& history() const { return *history_; }
  // Throws Refusal.
  [[nodiscard]] std::string plan() const;

 private:
  struct Current {
    std::shared_ptr<const Revision> revision;
    std::shared_ptr<const Inlets> inlets = std::make_shared<Inlets>();
    std::shared_ptr<Worker> worker;
    std::string error;  // why there is no worker
  };

  [[nodiscard]] Current current() const;
  void make_current(Current next);
  void note(const std::string& text) const;
  [[nodiscard]] Current prepare(Revision revision, const Inlets& before) const;
  [[nodiscard]] std::shared_ptr<Worker> start(const Current& what,
                                              std::shared_ptr<Worker> predecessor = nullptr,
                                              std::function<void()> commit = {}) const;
  void replace(Current before, Current next);
  void stop();

  std::string name_;
  Commons& commons_;
  std::shared_ptr<History> history_;

  std::mutex changing_;  // held for as long as a change takes
  std::atomic<bool> is_closing_ = false;
  std::atomic<bool> is_removed_ = false;
  mutable std::mutex mutex_;
  Current current_;
};

}  // namespace semcep::engine::service
