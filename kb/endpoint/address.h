#pragma once

#include <chrono>
#include <string>

namespace semcep::kb::endpoint {

struct Credentials {
  std::string user;
  std::string password;
  std::string token;
};

// How to reach one endpoint, from its URL and the environment (docs/endpoints.md).
struct Address {
  // Throws model::UsageError, which quotes no secret.
  explicit Address(const std::string& location);

  // The body of a request.
  [[nodiscard]] std::string form(std::string_view query) const;
  // A server's text with the secrets blanked out, in case it echoes them.
  [[nodiscard]] std::string redacted(std::string text) const;

  std::string url;      // without user, password and `dataset`
  std::string shown;    // for messages
  std::string dataset;  // form fields that choose the graphs, each with its `&`
  Credentials credentials;
  std::string authorities;  // a file of certificates that replaces the system's
  std::chrono::milliseconds timeout;
  std::size_t connections;
};

}  // namespace semcep::kb::endpoint
