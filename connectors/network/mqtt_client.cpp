#include "connectors/network/mqtt_client.h"

#include <future>
#include <optional>

#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>

#include "connectors/network/transfer.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using Clock = Connection::Clock;

constexpr int kQos = 1;
constexpr int kSubscriptionRefused = 0x80;
constexpr std::size_t kMostReadAtOnce = std::size_t{256} << 10;
constexpr int kMostHangUps = 10;

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

struct MqttClient::State {
  static void guarded(void* state, const auto& work) {
    auto& self = *static_cast<State*>(state);
    try {
      if (!self.thrown) work(self);
    } catch (...) {
      self.thrown = std::current_exception();
    }
  }

  static void on_log(mosquitto* /*client*/, void* state, int level, const char* text) {
    guarded(state, [&](State& self) {
      if (level == MOSQ_LOG_ERR && self.logged.empty()) self.logged = text;
    });
  }

  static void on_connect(mosquitto* /*client*/, void* state, int code, int flags) {
    guarded(state, [&](State& self) {
      if (code == CONNACK_REFUSED_SERVER_UNAVAILABLE) throw Broken("the broker is unavailable");
      if (code == CONNACK_REFUSED_BAD_USERNAME_PASSWORD || code == CONNACK_REFUSED_NOT_AUTHORIZED)
        throw Refused("the broker refused the login", "check the user and the password");
      if (code != CONNACK_ACCEPTED) throw Refused(mosquitto_connack_string(code));
      self.is_accepted = true;
      self.has_resumed = (flags & 1) != 0;
    });
  }

  static void on_subscribe(mosquitto* /*client*/, void* state, int /*number*/, int count,
                           const int* granted) {
    guarded(state, [&](State& self) {
      if (count < 1 || *granted >= kSubscriptionRefused) throw Refused("the broker refused the subscription");
      if (self.handlers.on_subscribed) self.handlers.on_subscribed();
    });
  }

  static void on_message(mosquitto* /*client*/, void* state, const mosquitto_message* message) {
    guarded(state, [&](State& self) {
      const std::string_view topic = message->topic;
      const std::string_view payload(static_cast<const char*>(message->payload), message->payloadlen);
      self.received += topic.size() + payload.size();
      if (self.handlers.on_message) self.handlers.on_message(topic, payload, message->retain);
    });
  }

  static void on_publish(mosquitto* /*client*/, void* state, int number) {
    guarded(state, [&](State& self) {
      if (self.handlers.on_published) self.handlers.on_published(number);
    });
  }

  Handlers handlers;
  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> client{nullptr, mosquitto_destroy};
  std::exception_ptr thrown;
  std::string logged;  // the first error, which is all that tells why TLS failed
  bool is_accepted = false;
  bool has_resumed = false;
  bool is_settled = true;  // all that was read has been dealt with, and may be acknowledged
  std::size_t received = 0;
  int hang_ups = 0;
};

MqttClient::MqttClient(const Peer& peer, const std::string& id, bool keeps_session, Connection& connection,
                       Handlers handlers)
    : connection_(connection), keep_alive_(peer.keep_alive), state_(std::make_shared<State>()) {
  static const int initialized = mosquitto_lib_init();
  check(initialized);
  state_->handlers = std::move(handlers);
  state_->client.reset(mosquitto_new(id.c_str(), !keeps_session, state_.get()));
  mosquitto* client = state_->client.get();
  if (client == nullptr) throw Refused("cannot use the client id: " + system_message());
  // Otherwise the library sends PUBACK before it hands the message over.
  mosquitto_threaded_set(client, true);
  mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
  mosquitto_int_option(client, MOSQ_OPT_SEND_MAXIMUM, kMostInFlight);
  mosquitto_log_callback_set(client, State::on_log);
  mosquitto_connect_with_flags_callback_set(client, State::on_connect);
  mosquitto_subscribe_callback_set(client, State::on_subscribe);
  mosquitto_message_callback_set(client, State::on_message);
  mosquitto_publish_callback_set(client, State::on_publish);
  if (!peer.user.empty()) check(mosquitto_username_pw_set(client, peer.user.c_str(), or_null(peer.password)));
  if (peer.has_tls && peer.ca_file.empty()) check(mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1));
  if (!peer.ca_file.empty() || !peer.cert_file.empty()) {
    // It wants a file or a folder of authorities, and must not ask the terminal for a key's password.
    check(mosquitto_tls_set(client, or_null(peer.ca_file), peer.ca_file.empty() ? "/etc/ssl/certs" : nullptr,
                            or_null(peer.cert_file), or_null(peer.key_file),
                            [](char* /*out*/, int /*room*/, int /*writes*/, void* /*state*/) { return 0; }));
  }
  connect(peer);
}

MqttClient::~MqttClient() {
  if (!state_->is_settled) return;
  mosquitto_disconnect(state_->client.get());
  mosquitto_loop_write(state_->client.get(), 1);
}

// The library's asynchronous call still waits for the name server, and tries only the first address. So the
// blocking one gets a thread, which can be left behind.
void MqttClient::connect(const Peer& peer) {
  const auto deadline = Clock::now() + Connection::kConnectTimeout;
  std::promise<std::pair<int, int>> promise;
  auto outcome = promise.get_future();
  std::thread dialling([state = state_, peer, promise = std::move(promise)]() mutable {
    const int code = mosquitto_connect(state->client.get(), peer.host.c_str(), peer.port,
                                       static_cast<int>(peer.keep_alive.count()));
    promise.set_value({code, errno});
  });
  while (outcome.wait_for(2 * Connection::kTick) != std::future_status::ready) {
    if (Clock::now() < deadline && !connection_.stop().stop_requested()) continue;
    dialling.detach();
    throw Broken("no answer");
  }
  dialling.join();
  const auto [code, error] = outcome.get();
  errno = error;
  check(code);
  while (!state_->is_accepted) {
    // During the handshake of TLS, the library takes a closed connection for a slow one.
    if (state_->hang_ups > kMostHangUps) throw Broken("the broker closed the connection");
    if (Clock::now() > deadline) throw Broken("no answer");
    write();
    read();
  }
}

void MqttClient::check(int code) const {
  const int error = errno;
  if (state_->thrown) std::rethrow_exception(state_->thrown);
  if (code == MOSQ_ERR_SUCCESS) return;
  const std::string& logged = state_->logged;
  const auto mentions = [&](std::string_view words) { return logged.find(words) != std::string::npos; };
  if (mentions("certificate verify failed") || mentions("host name verification failed"))
    throw Refused("its certificate is not trusted, or is for another host", kCertificateHint);
  if (mentions("certificate") || mentions("Unable to load") || mentions("unknown ca"))
    throw Refused("TLS failed: " + model::printable(logged, 300));
  switch (code) {
    case MOSQ_ERR_INVAL:
    case MOSQ_ERR_MALFORMED_UTF8:
    case MOSQ_ERR_PAYLOAD_SIZE: throw Refused(mosquitto_strerror(code));
    case MOSQ_ERR_ERRNO: throw Broken(error != 0 ? system_message(error) : "the connection was closed");
    case MOSQ_ERR_EAI: throw Broken("the host is unknown");
    case MOSQ_ERR_KEEPALIVE: throw Broken("no answer to a ping");
    case MOSQ_ERR_CONN_LOST:
    case MOSQ_ERR_NO_CONN: throw Broken("the connection was closed");
    default: throw Broken(mosquitto_strerror(code));
  }
}

// A broker need not take more than 23 letters and digits.
std::string MqttClient::random_id() {
  std::random_device random;
  return fmt::format("semcep{:08x}{:08x}", random(), random());
}

bool MqttClient::is_topic(const std::string& text) {
  return is_filter(text) && mosquitto_pub_topic_check(text.c_str()) == MOSQ_ERR_SUCCESS;
}

bool MqttClient::is_filter(const std::string& text) {
  return !text.empty() &&
         mosquitto_validate_utf8(text.c_str(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS &&
         mosquitto_sub_topic_check(text.c_str()) == MOSQ_ERR_SUCCESS;
}

bool MqttClient::matches(const std::string& filter, std::string_view topic) {
  bool result = false;
  mosquitto_topic_matches_sub(filter.c_str(), std::string(topic).c_str(), &result);
  return result;
}

bool MqttClient::has_resumed() const { return state_->has_resumed; }

void MqttClient::subscribe(const std::string& filter) {
  check(mosquitto_subscribe(state_->client.get(), nullptr, filter.c_str(), kQos));
}

int MqttClient::publish(const std::string& topic, std::string_view payload, bool retain) {
  int number = 0;
  check(mosquitto_publish(state_->client.get(), &number, topic.c_str(), static_cast<int>(payload.size()),
                          payload.data(), kQos, retain));
  return number;
}

void MqttClient::read() {
  mosquitto* client = state_->client.get();
  const short wishes = POLLIN | POLLRDHUP | (mosquitto_want_write(client) ? POLLOUT : 0);
  const short events = connection_.wait(mosquitto_socket(client), wishes);
  if ((events & (POLLRDHUP | POLLHUP | POLLERR)) != 0) ++state_->hang_ups;
  state_->is_settled = false;
  state_->received = 0;
  for (std::size_t before = 1; state_->received != before && state_->received < kMostReadAtOnce;) {
    before = state_->received;
    check(mosquitto_loop_read(client, 1));
  }
}

void MqttClient::write() {
  state_->is_settled = true;
  check(mosquitto_loop_write(state_->client.get(), 1));
  check(mosquitto_loop_misc(state_->client.get()));
  if (mosquitto_socket(state_->client.get()) < 0) check(MOSQ_ERR_KEEPALIVE);
}

// The answer to a ping would lie unread behind the messages, and the library would give up. It does not wait
// for the answer to this.
void MqttClient::hold() {
  if (Clock::now() - held_at_ < keep_alive_ / 4) return;
  held_at_ = Clock::now();
  check(mosquitto_unsubscribe(state_->client.get(), nullptr, "semcep/keep-alive"));
  check(mosquitto_loop_write(state_->client.get(), 1));
}

}  // namespace semcep::connectors
