#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace semcep::connectors {

// Whether a source or a destination is a connector's, rather than a file: it starts with `scheme://`, or with
// `follow:`.
bool is_url(std::string_view location);

// `scheme://user:password@hosts/path?name=value`. The parts are percent-decoded. The query of an HTTP or a
// WebSocket URL is its server's, so there the options stand after `#`.
struct Url {
  // Throws model::UsageError.
  explicit Url(std::string_view text);

  std::string written;
  std::string shown;   // for messages: without the password and the query, which may hold secrets
  std::string scheme;  // in lower case
  std::string user;
  std::string password;
  std::string hosts;  // `host:port`, or several with commas
  std::string path;   // without its first `/`; after `follow:`, all the rest as it is
  std::vector<std::pair<std::string, std::string>> options;  // in their order
  std::string resource;  // for HTTP and WebSocket: the path and the query as they are written, from `/` on

  [[nodiscard]] bool is_web() const {
    return scheme == "http" || scheme == "https" || scheme == "ws" || scheme == "wss";
  }
};

}  // namespace semcep::connectors
