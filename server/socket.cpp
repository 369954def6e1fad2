#include "server/socket.h"

#include <algorithm>
#include <cerrno>
#include <limits>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace semcep::server {
namespace {

constexpr Socket::Seconds kLongestStall(30);
constexpr Socket::Seconds kLongestLinger(5);

bool is_transient(ssize_t result) { return result < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

Socket::Socket(int file, int closing) : file_(file), closing_(closing) {
  const int yes = 1;
  setsockopt(file_, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
}

Socket::~Socket() { close(file_); }

void Socket::allow(std::size_t bytes, Seconds time) {
  allowed_ = bytes;
  deadline_ = Clock::now() + time;
}

bool Socket::await(short events, Clock::time_point deadline) const {
  std::array<pollfd, 2> files{{{file_, events}, {closing_, POLLIN}}};
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    const int ready = poll(files.data(), files.size(), static_cast<int>(std::max<long>(left, 0)));
    if (is_transient(ready)) continue;
    // A response that is under way may still be finished, but a client cannot keep the service by sending.
    return ready > 0 && files[0].revents != 0 && (events == POLLOUT || files[1].revents == 0);
  }
}

bool Socket::await_input() { return !unread_.empty() || await(POLLIN, deadline_); }

ssize_t Socket::read(char* out, std::size_t size) {
  if (allowed_ == 0) return 0;
  while (unread_.empty()) {
    if (!await_input()) return -1;
    const ssize_t got = recv(file_, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
    if (is_transient(got)) continue;
    if (got <= 0) return got;
    unread_ = {buffer_.data(), static_cast<std::size_t>(got)};
  }
  const std::size_t taken = unread_.copy(out, std::min(size, allowed_));
  unread_.remove_prefix(taken);
  allowed_ -= taken;
  return static_cast<ssize_t>(taken);
}

ssize_t Socket::write(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = send(file_, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      rest.remove_prefix(sent);
    } else if (!is_transient(sent) || !await(POLLOUT, Clock::now() + kLongestStall)) {
      return -1;
    }
  }
  return static_cast<ssize_t>(bytes.size());
}

bool Socket::has_peer() const {
  pollfd file{file_, POLLRDHUP};
  return poll(&file, 1, 0) <= 0;
}

void Socket::linger() {
  shutdown(file_, SHUT_WR);
  allow(std::numeric_limits<std::size_t>::max(), kLongestLinger);
  for (char dropped = 0; Clock::now() < deadline_ && read(&dropped, 1) > 0;) unread_ = {};
}

}  // namespace semcep::server
