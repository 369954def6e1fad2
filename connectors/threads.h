#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace semcep::connectors {

// The threads of a run, the caller's among them. Copies share them, so that reading and detection together
// use no more than were asked for. Only one thread may hand out work.
class Threads {
 public:
  // It gets no more than the machine has.
  Threads(std::size_t wanted = 1);

  [[nodiscard]] std::size_t size() const { return size_; }
  // For work that was handed out: which thread it is on. The caller's is 0.
  [[nodiscard]] static std::size_t current();

  // Returns when all are done, and throws what one of them threw.
  void run_each(std::size_t count, const std::function<void(std::size_t)>& work) const;

  // Work in the background.
  class Task {
   public:
    Task();
    ~Task();

    // `threads` must be more than one, and outlive the work.
    void start(const Threads& threads, std::function<void()> work);
    // Takes on waiting work meanwhile. Throws what the work threw; false if none was started.
    bool finish();

   private:
    struct Group;
    std::unique_ptr<Group> group_;
    const Threads* threads_ = nullptr;
  };

 private:
  struct Arena;
  std::size_t size_;
  std::shared_ptr<Arena> arena_;
};

}  // namespace semcep::connectors
