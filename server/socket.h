#pragma once

#include <array>
#include <chrono>
#include <string_view>

#include <sys/types.h>

namespace semcep::server {

// A client's connection. No wait is without a limit, and each ends once `closing` can be read.
class Socket {
 public:
  using Seconds = std::chrono::seconds;

  // It owns `file`.
  Socket(int file, int closing);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  // From now on, the input seems to end after so many bytes, and fails after so long.
  void allow(std::size_t bytes, Seconds time);

  [[nodiscard]] bool await_input();
  // As recv and send.
  ssize_t read(char* out, std::size_t size);
  ssize_t write(std::string_view bytes);
  [[nodiscard]] bool has_peer() const;

  // Drops what the client is still sending. Closing at once would reset the connection, and lose the
  // response.
  void linger();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool await(short events, Clock::time_point deadline) const;

  int file_;
  int closing_;
  std::size_t allowed_ = 0;
  Clock::time_point deadline_;
  std::array<char, std::size_t{16} << 10> buffer_{};
  std::string_view unread_;
};

}  // namespace semcep::server
