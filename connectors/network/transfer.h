// Connections by libcurl, for the thread of a Connection. Failures throw Broken or Refused.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/network/connection.h"
#include "connectors/network/peer.h"

namespace semcep::connectors {

inline constexpr const char* kCertificateHint = "'ca-file' names the authorities to trust";

// Throws for an HTTP status that was not hoped for: Broken if it may pass, and Refused if not.
[[noreturn]] void fail_by_status(long status, std::chrono::seconds retry_after = {},
                                 const std::string& about = {});

// The peer's own headers, and those of `ours` that they do not replace.
std::vector<std::string> headers_for(const Peer& peer, std::vector<std::string> ours);

class Curl;

// Requests one after the other, over a connection that is kept alive.
class HttpClient {
 public:
  HttpClient(const Peer& peer, Connection& connection);
  ~HttpClient();

  // Starts a GET. `on_body` gets the reply as it comes, and may throw.
  void get(std::vector<std::string> headers, std::function<void(std::string_view)> on_body);
  // Starts a POST. `body` must last until it is complete. A `timeout` of 0 is none.
  void post(std::vector<std::string> headers, std::string_view body, std::chrono::seconds timeout,
            std::function<void(std::string_view)> on_body = {});
  // Waits a tick at most, and does what can be done. True once the reply is complete.
  bool advance();

  // 0 until the headers of the final reply have come.
  [[nodiscard]] long status() const;
  [[nodiscard]] std::string content_type() const;
  [[nodiscard]] std::chrono::seconds retry_after() const;

 private:
  static std::size_t take_header(char* data, std::size_t one, std::size_t size, void* client);
  static std::size_t take_body(char* data, std::size_t one, std::size_t size, void* client);
  void start(std::vector<std::string> headers);

  const Peer& peer_;
  std::unique_ptr<Curl> curl_;
  std::function<void(std::string_view)> on_body_;
  std::exception_ptr thrown_;
  bool follows_ = false;
  long status_ = 0;
};

// Bytes both ways, with TLS if the peer has it. Only connecting waits.
class ByteStream {
 public:
  ByteStream(const Peer& peer, Connection& connection);
  ~ByteStream();

  [[nodiscard]] int socket() const { return socket_; }
  // Empty if nothing has come, and none once the peer sends no more. It is valid until the next call. Wait
  // for the socket only after an empty one, since TLS may hold more.
  std::optional<std::string_view> receive();
  // Removes from the start of `bytes` what could be sent.
  void send(std::string& bytes);

 private:
  std::unique_ptr<Curl> curl_;
  int socket_ = -1;
  std::string buffer_;
};

}  // namespace semcep::connectors
