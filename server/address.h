#pragma once

#include <string>
#include <string_view>

namespace semcep::server {

struct Address {
  // Reads `host:port`, `[host]:port` or a port alone, which is on loopback. Throws model::UsageError.
  explicit Address(std::string_view text);

  [[nodiscard]] std::string text() const;

  std::string host = "127.0.0.1";
  int port = 0;
};

// `localhost`, or a loopback address in figures. No name is looked up.
bool is_loopback(std::string_view host);

// Of `host`, `host:port` or `[host]:port`.
std::string_view host_of(std::string_view authority);

}  // namespace semcep::server
