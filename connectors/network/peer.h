// Whom a URL names, and how to reach them. Wrong parts and options throw model::UsageError.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "connectors/url_options.h"

namespace semcep::connectors {

struct Peer {
  static Peer tcp(UrlOptions& options);
  static Peer mqtt(UrlOptions& options);
  static Peer web(UrlOptions& options);
  // Another semcep. Its `resource` is the URL's path, as it is written.
  static Peer node(UrlOptions& options);

  std::string host;  // an IPv6 address has no brackets
  int port = 0;
  std::chrono::seconds keep_alive{};

  bool has_tls = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;

  std::string user;
  std::string password;

  // For HTTP and WebSocket.
  std::string authority;
  std::string resource;
  std::vector<std::string> headers;  // `Name: value`
  std::string authorization;         // the whole header, or empty
};

// Has the system probe a silent connection, and break it if that gets no answer for about as long again.
void keep_alive(int socket, std::chrono::seconds silence);

std::string base64(std::string_view bytes);

}  // namespace semcep::connectors
