// The thread that keeps a source or an outlet connected.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>

#include <poll.h>

#include "connectors/descriptor.h"
#include "connectors/network/backoff.h"

namespace semcep::connectors {

// A failure that trying again may mend. `pause` is how long the peer has asked to be left alone.
struct Broken : std::runtime_error {
  explicit Broken(const std::string& reason, std::chrono::milliseconds asked = {})
      : std::runtime_error(reason), pause(asked) {}
  std::chrono::milliseconds pause;
};

// One that it cannot mend.
struct Refused : std::runtime_error {
  explicit Refused(const std::string& reason, std::string advice = {})
      : std::runtime_error(reason), hint(std::move(advice)) {}
  std::string hint;
};

class Connection {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kTick{100};
  static constexpr std::chrono::seconds kConnectTimeout{10};

  struct Plan {
    std::string shown;
    std::function<void(const std::string&)> notify;
    // Connects, and works until it throws. After Broken it is called again; if it returns, all is done.
    std::function<void()> attempt;
    std::function<void()> on_failure;  // after any other exception
  };

  explicit Connection(Plan plan);
  // Apart from the constructor, so that the attempts find their owner complete.
  void start();

  // These are for any thread.
  // Throws what ended the attempts, if anything has. Refused has become a model::DataError.
  void check() const;
  // Ends the current or the next `wait`.
  void nudge() const;
  // Tells the user of something that concerns this URL.
  void note(const std::string& text) const;

  // These are for the attempts. At a stop, the waits throw model::Stopped.
  void established();
  // Something has come through, so the next pause is short again.
  void progressed() { backoff_.reset(); }
  void wait(std::span<pollfd> wishes, std::chrono::milliseconds longest = kTick) const;
  // Returns the events.
  short wait(int socket, short events, std::chrono::milliseconds longest = kTick) const;
  // For a library that waits by itself: it is readable after a nudge. Call `woke` afterwards.
  [[nodiscard]] int alarm() const { return alarm_.get(); }
  void woke() const;
  [[nodiscard]] std::stop_token stop() const { return stop_; }

 private:
  void run();
  void tell_of_loss(const std::string& reason);

  Plan plan_;
  Descriptor alarm_;
  Backoff backoff_;
  bool was_established_ = false;
  bool is_loss_told_ = false;
  int notes_ = 0;
  Clock::time_point notes_since_;
  Clock::time_point established_at_ = Clock::time_point::max();
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;
  std::stop_token stop_;
  std::jthread thread_;
};

}  // namespace semcep::connectors
