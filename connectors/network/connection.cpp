#include "connectors/network/connection.h"

#include <csignal>
#include <vector>

#include <sys/eventfd.h>

#include "model/byte_reader.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;

constexpr int kMostLossesTold = 10;  // in a minute
constexpr std::chrono::milliseconds kLongestPause = 1h;

// A closed socket must not kill the process, and the user's signals are for the thread that waits for them.
void block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGPIPE, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

Connection::Connection(Plan plan) : plan_(std::move(plan)), alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  plan_.shown = model::printable(plan_.shown);
  if (!alarm_) throw model::DataError("cannot open " + plan_.shown + ": " + system_message());
}

void Connection::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    block_signals();
    stop_ = stop;
    const std::stop_callback wake(stop, [this] { nudge(); });
    try {
      return run();
    } catch (const model::Stopped&) {
      return;
    } catch (const Refused& refused) {
      failure_ = std::make_exception_ptr(model::DataError(plan_.shown + ": " + refused.what(), refused.hint));
    } catch (...) {
      failure_ = std::current_exception();
    }
    has_failed_ = true;
    if (plan_.on_failure) plan_.on_failure();
  });
}

void Connection::run() {
  while (true) {
    try {
      return plan_.attempt();
    } catch (const Broken& broken) {
      woke();
      tell_of_loss(broken.what());
      if (std::exchange(established_at_, Clock::time_point::max()) < Clock::now() - Backoff::kLongest)
        backoff_.reset();
      const auto end = Clock::now() + std::clamp(broken.pause, backoff_.next(), kLongestPause);
      for (auto now = Clock::now(); now < end; now = Clock::now())
        wait({}, std::chrono::ceil<std::chrono::milliseconds>(end - now));
    }
  }
}

void Connection::tell_of_loss(const std::string& reason) {
  if (notes_ == 0 || Clock::now() - notes_since_ > 1min) {
    notes_since_ = Clock::now();
    notes_ = 0;
  }
  if (is_loss_told_ || notes_ == kMostLossesTold) return;
  ++notes_;
  is_loss_told_ = true;
  note((was_established_ ? "lost (" : "not available (") + reason + "); trying again");
}

void Connection::established() {
  established_at_ = std::min(established_at_, Clock::now());
  if (std::exchange(is_loss_told_, false)) note(was_established_ ? "connected again" : "connected");
  was_established_ = true;
}

void Connection::check() const {
  if (has_failed_) std::rethrow_exception(failure_);
}

void Connection::nudge() const { eventfd_write(alarm_.get(), 1); }

void Connection::note(const std::string& text) const {
  if (plan_.notify) plan_.notify(plan_.shown + ": " + text);
}

void Connection::woke() const {
  eventfd_t nudges = 0;
  eventfd_read(alarm_.get(), &nudges);
  if (stop_.stop_requested()) throw model::Stopped();
}

void Connection::wait(std::span<pollfd> wishes, std::chrono::milliseconds longest) const {
  std::vector<pollfd> all(wishes.begin(), wishes.end());
  all.push_back({.fd = alarm(), .events = POLLIN});
  poll(all.data(), all.size(), static_cast<int>(longest.count()));
  std::copy_n(all.begin(), wishes.size(), wishes.begin());
  if (all.back().revents != 0) woke();
}

short Connection::wait(int socket, short events, std::chrono::milliseconds longest) const {
  pollfd wish{.fd = socket, .events = events};
  wait({&wish, 1}, longest);
  return wish.revents;
}

}  // namespace semcep::connectors
