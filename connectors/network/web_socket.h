// A WebSocket client (RFC 6455), for the thread of a Connection. wslay does the framing.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/network/transfer.h"

struct wslay_event_context;

namespace semcep::connectors {

struct WebSocketPeer : Peer {
  explicit WebSocketPeer(UrlOptions& options)
      : Peer(Peer::web(options)), greetings(options.secrets("send")) {}
  std::vector<std::string> greetings;  // sent after each handshake
};

// Failures throw Broken or Refused.
class WebSocket {
 public:
  // It gets none for a message that is too long.
  using OnMessage = std::function<void(std::optional<std::string_view>)>;

  // Returns after the handshake.
  WebSocket(const WebSocketPeer& peer, Connection& connection, OnMessage on_message);
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;
  ~WebSocket();

  void send(std::string_view text);
  void ping();
  // Whether the last ping has its answer, so that the peer has read all that was sent before it.
  [[nodiscard]] bool is_answered() const { return answered_ == pings_; }

  // Sends and receives a bounded amount, and waits a tick at most.
  void exchange();

 private:
  struct Callbacks;

  void shake_hands(const Peer& peer);
  void queue(std::uint8_t opcode, std::string_view bytes);
  void flush();
  void decode(std::string_view bytes);
  void watch_silence();

  Connection& connection_;
  ByteStream stream_;
  std::chrono::seconds keep_alive_;
  OnMessage on_message_;
  std::unique_ptr<wslay_event_context, void (*)(wslay_event_context*)> frames_;

  std::string early_;  // came with the handshake
  std::string_view incoming_;
  std::string outgoing_;
  bool is_in_data_frame_ = false;
  std::string message_;
  std::exception_ptr thrown_;

  std::uint64_t pings_ = 0;
  std::uint64_t answered_ = 0;
  Connection::Clock::time_point heard_at_;
  Connection::Clock::time_point pinged_at_;
};

}  // namespace semcep::connectors
