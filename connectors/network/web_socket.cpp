#include "connectors/network/web_socket.h"

#include <algorithm>
#include <charconv>

#include <openssl/rand.h>
#include <openssl/sha.h>
#include <wslay/wslay.h>

#include "connectors/limits.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using Clock = Connection::Clock;

constexpr std::size_t kLongestHandshake = std::size_t{64} << 10;
constexpr std::size_t kKeyBytes = 16;

std::uint8_t* bytes_of(std::string& text) { return reinterpret_cast<std::uint8_t*>(text.data()); }
std::string_view text_of(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

// RFC 6455, section 4.2.2.
std::string answer_to(const std::string& key) {
  std::string text = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(bytes_of(text), text.size(), bytes_of(digest));
  return base64(digest);
}

std::string_view header_in(std::string_view head, const std::string& name) {
  const std::size_t at = model::lowered(head).find("\r\n" + name + ':');
  if (at == std::string::npos) return {};
  head.remove_prefix(at + name.size() + 3);
  return model::trimmed(head.substr(0, head.find('\r')));
}

int number_at(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

// wslay only reads and writes buffers here, and no exception passes through it.
struct WebSocket::Callbacks {
  static WebSocket& of(void* socket) { return *static_cast<WebSocket*>(socket); }

  static void guarded(void* socket, const auto& work) {
    try {
      if (!of(socket).thrown_) work(of(socket));
    } catch (...) {
      of(socket).thrown_ = std::current_exception();
    }
  }

  static ssize_t read(wslay_event_context* frames, std::uint8_t* out, std::size_t room, int /*flags*/,
                      void* socket) {
    const std::size_t size = of(socket).incoming_.copy(reinterpret_cast<char*>(out), room);
    of(socket).incoming_.remove_prefix(size);
    if (size > 0) return static_cast<ssize_t>(size);
    wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
    return -1;
  }

  static ssize_t write(wslay_event_context* /*frames*/, const std::uint8_t* bytes, std::size_t size,
                       int /*flags*/, void* socket) {
    guarded(socket, [&](WebSocket& self) { self.outgoing_ += text_of(bytes, size); });
    return static_cast<ssize_t>(size);
  }

  static int mask(wslay_event_context* /*frames*/, std::uint8_t* out, std::size_t size, void* /*socket*/) {
    return RAND_bytes(out, static_cast<int>(size)) == 1 ? 0 : -1;
  }

  static void begin_frame(wslay_event_context* /*frames*/, const wslay_event_on_frame_recv_start_arg* frame,
                          void* socket) {
    of(socket).is_in_data_frame_ = wslay_is_ctrl_frame(frame->opcode) == 0;
  }

  static void take_chunk(wslay_event_context* /*frames*/, const wslay_event_on_frame_recv_chunk_arg* chunk,
                         void* socket) {
    guarded(socket, [&](WebSocket& self) {
      if (!self.is_in_data_frame_) return;
      self.message_ +=
          text_of(chunk->data, std::min(chunk->data_length, kLongestRecord + 1 - self.message_.size()));
    });
  }

  static void end_message(wslay_event_context* /*frames*/, const wslay_event_on_msg_recv_arg* message,
                          void* socket) {
    guarded(socket, [&](WebSocket& self) {
      if (message->opcode == WSLAY_PONG &&
          text_of(message->msg, message->msg_length) == std::to_string(self.pings_))
        self.answered_ = self.pings_;
      if (wslay_is_ctrl_frame(message->opcode) != 0) return;
      self.on_message_(self.message_.size() > kLongestRecord
                           ? std::nullopt
                           : std::optional<std::string_view>(self.message_));
      self.message_.clear();
    });
  }
};

WebSocket::WebSocket(const WebSocketPeer& peer, Connection& connection, OnMessage on_message)
    : connection_(connection),
      stream_(peer, connection),
      keep_alive_(peer.keep_alive),
      on_message_(std::move(on_message)),
      frames_(nullptr, wslay_event_context_free) {
  shake_hands(peer);
  const wslay_event_callbacks callbacks{Callbacks::read,        Callbacks::write,      Callbacks::mask,
                                        Callbacks::begin_frame, Callbacks::take_chunk, nullptr,
                                        Callbacks::end_message};
  wslay_event_context* frames = nullptr;
  if (wslay_event_context_client_init(&frames, &callbacks, this) != 0) throw std::bad_alloc();
  frames_.reset(frames);
  // A message that is too long can then be passed over, where wslay would close the connection.
  wslay_event_config_set_no_buffering(frames, 1);
  wslay_event_config_set_max_recv_msg_length(frames, UINT64_MAX);
  heard_at_ = Clock::now();
  for (const std::string& greeting : peer.greetings) send(greeting);
}

WebSocket::~WebSocket() {
  try {
    wslay_event_queue_close(frames_.get(), WSLAY_CODE_GOING_AWAY, nullptr, 0);
    flush();
  } catch (const std::exception&) {
    return;  // the peer has gone already
  }
}

void WebSocket::shake_hands(const Peer& peer) {
  std::string key(kKeyBytes, '\0');
  RAND_bytes(bytes_of(key), kKeyBytes);
  key = base64(key);
  outgoing_ = "GET " + peer.resource + " HTTP/1.1\r\n";
  for (const std::string& header :
       headers_for(peer, {"Host: " + peer.authority, "Upgrade: websocket", "Connection: Upgrade",
                          "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: " + key}))
    outgoing_ += header + "\r\n";
  outgoing_ += "\r\n";

  constexpr std::string_view kEnd = "\r\n\r\n";
  const auto deadline = Clock::now() + Connection::kConnectTimeout;
  std::string head;
  while (head.find(kEnd) == std::string::npos && head.size() < kLongestHandshake) {
    if (Clock::now() > deadline) throw Broken("no answer to the handshake");
    stream_.send(outgoing_);
    const auto bytes = stream_.receive();
    if (!bytes) throw Broken("the server closed the connection");
    if (bytes->empty()) connection_.wait(stream_.socket(), POLLIN);
    head += *bytes;
  }
  const std::size_t end = head.find(kEnd);
  if (!head.starts_with("HTTP/1.") || end == std::string::npos)
    throw Refused("the server does not speak HTTP");
  early_ = head.substr(end + kEnd.size());
  head.erase(end);
  if (const int status = number_at(std::string_view(head).substr(head.find(' ') + 1)); status != 101) {
    fail_by_status(status, std::chrono::seconds(number_at(header_in(head, "retry-after"))),
                   " to the WebSocket handshake");
  }
  if (header_in(head, "sec-websocket-accept") != answer_to(key))
    throw Refused("the server's answer to the WebSocket handshake is wrong");
}

void WebSocket::queue(std::uint8_t opcode, std::string_view bytes) {
  const wslay_event_msg message{opcode, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  // It is framed at once, or a later ping would overtake it.
  if (wslay_event_queue_msg(frames_.get(), &message) != 0 || wslay_event_send(frames_.get()) != 0)
    throw Broken("cannot send a message");
}

void WebSocket::send(std::string_view text) { queue(WSLAY_TEXT_FRAME, text); }

void WebSocket::ping() {
  queue(WSLAY_PING, std::to_string(++pings_));
  if (pinged_at_ <= heard_at_) pinged_at_ = Clock::now();
}

void WebSocket::flush() {
  wslay_event_send(frames_.get());
  if (thrown_) std::rethrow_exception(thrown_);
  stream_.send(outgoing_);
}

void WebSocket::decode(std::string_view bytes) {
  heard_at_ = Clock::now();
  incoming_ = bytes;
  const int result = wslay_event_recv(frames_.get());
  if (thrown_) std::rethrow_exception(thrown_);
  if (wslay_event_get_close_received(frames_.get()) != 0) {
    throw Broken("the server closed the connection with code " +
                 std::to_string(wslay_event_get_status_code_received(frames_.get())));
  }
  if (result != 0 || wslay_event_get_read_enabled(frames_.get()) == 0)
    throw Broken("the server sent a malformed frame");
}

void WebSocket::watch_silence() {
  const auto now = Clock::now();
  if (pinged_at_ > heard_at_) {
    if (now - pinged_at_ > keep_alive_) throw Broken("no answer to a ping");
  } else if (now - heard_at_ > keep_alive_) {
    ping();
  }
}

void WebSocket::exchange() {
  if (!early_.empty()) decode(std::exchange(early_, {}));
  const auto bytes = stream_.receive();
  if (!bytes) throw Broken("the server closed the connection");
  if (bytes->empty()) {
    watch_silence();
    flush();
    connection_.wait(stream_.socket(), outgoing_.empty() ? POLLIN : POLLIN | POLLOUT);
    return;
  }
  connection_.woke();
  const std::size_t unsent = outgoing_.size();
  decode(*bytes);
  wslay_event_send(frames_.get());
  // Pongs must not pile up for a server that pings and does not read.
  if (unsent > kLongestRecord) outgoing_.resize(unsent);
  flush();
}

}  // namespace semcep::connectors
