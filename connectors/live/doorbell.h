#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace semcep::connectors {

// How the threads of transports reach the reader's.
class Doorbell {
 public:
  void ring() {
    {
      const std::lock_guard lock(mutex_);
      if (std::exchange(has_rung_, true)) return;
    }
    rung_.notify_one();
  }

  void leave_note(const std::string& note) {
    constexpr std::size_t kMostNotes = 1000;
    {
      const std::lock_guard lock(mutex_);
      if (notes_.size() < kMostNotes) notes_.push_back(note);
    }
    ring();
  }

  // Returns the notes. The next wait lasts until it rings again.
  std::vector<std::string> answer() {
    const std::lock_guard lock(mutex_);
    has_rung_ = false;
    return std::exchange(notes_, {});
  }

  void wait_until(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    rung_.wait_until(lock, deadline, [this] { return has_rung_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
  std::vector<std::string> notes_;
};

}  // namespace semcep::connectors
