#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "bindings/python/native/matches.h"

namespace semcep::python {

// Where the engine leaves what it reports, for Python to fetch. So the engine never needs the GIL, and no
// Python code runs within it. Any thread may use it.
class Inbox {
 public:
  enum class Mode : std::uint8_t {
    kCollect,  // keeps all matches
    kStream,   // makes the engine wait while many are not taken
    kLines,    // the same, and keeps them as JSON Lines
  };

  Inbox(const Program& program, Mode mode) : mode_(mode), matches_(program) {}

  // These borrow the inbox.
  [[nodiscard]] MatchHandler match_handler();
  [[nodiscard]] Options connect(Options options, bool skips_rejects);

  // Returns once it is closed, or has something that it does not collect, or else after `patience`.
  void wait(Duration patience);
  Matches take_matches();
  std::string take_lines() { return take(lines_); }
  std::vector<std::string> take_notes() { return take(notes_); }
  std::vector<Reject> take_rejects() { return take(rejects_); }

  // Asks the engine to give up.
  void stop();
  [[nodiscard]] const std::atomic<bool>& stop_flag() const { return stop_; }
  // Says that the engine has ended.
  void close();

 private:
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] bool is_full() const;
  void put(auto add);

  template <class T>
  T take(T& kept, T fresh = {}) {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
    return std::exchange(kept, std::move(fresh));
  }

  const Mode mode_;
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_closed_ = false;
  Matches matches_;
  const Program program_ = matches_.program();
  std::string lines_;
  std::vector<std::string> notes_;
  std::vector<Reject> rejects_;
};

}  // namespace semcep::python
