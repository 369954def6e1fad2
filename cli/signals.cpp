#include "cli/signals.h"

#include <chrono>
#include <csignal>

namespace semcep::cli {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` sends its signal twice, to the process and to its group. That is one request.
constexpr auto kEcho = std::chrono::milliseconds(250);

std::atomic<bool> stop_requested = false;
std::atomic<int> first_signal = 0;
std::atomic<Clock::time_point> first_time = Clock::time_point::max();

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    first_time = Clock::now();
    stop_requested = true;
  } else if (Clock::now() - kEcho > first_time.load()) {
    end_by(signal);
  }
}

}  // namespace

void ignore_signals_of_writing() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

const std::atomic<bool>& stop_on_signals() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell has its background jobs ignore Ctrl-C.
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  return stop_requested;
}

void end_if_signalled() {
  if (stop_requested) end_by(first_signal);
}

}  // namespace semcep::cli
