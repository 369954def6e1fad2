// A client of MQTT 3.1.1 by libmosquitto, for the thread of a Connection. Failures throw Broken or Refused.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "connectors/network/connection.h"
#include "connectors/network/peer.h"

namespace semcep::connectors {

// Nothing is sent but by `write`. So no message is acknowledged between `read` and the next `write`.
class MqttClient {
 public:
  static constexpr std::size_t kMostInFlight = 64;

  // They may throw.
  struct Handlers {
    std::function<void(std::string_view topic, std::string_view payload, bool is_retained)> on_message;
    std::function<void()> on_subscribed;
    std::function<void(int number)> on_published;
  };

  // Returns once the broker has accepted it.
  MqttClient(const Peer& peer, const std::string& id, bool keeps_session, Connection& connection,
             Handlers handlers);
  MqttClient(const MqttClient&) = delete;
  MqttClient& operator=(const MqttClient&) = delete;
  ~MqttClient();

  static std::string random_id();
  static bool is_topic(const std::string& text);
  static bool is_filter(const std::string& text);
  static bool matches(const std::string& filter, std::string_view topic);

  // Whether the broker had a session under this id.
  [[nodiscard]] bool has_resumed() const;

  // These use QoS 1.
  void subscribe(const std::string& filter);
  // Returns the number that `on_published` will get.
  int publish(const std::string& topic, std::string_view payload, bool retain);

  // Reads a bounded amount, and waits a tick at most.
  void read();
  void write();
  // In place of both while nothing may be read: it keeps the broker from dropping the connection.
  void hold();

 private:
  struct State;

  void connect(const Peer& peer);
  void check(int code) const;

  Connection& connection_;
  std::chrono::seconds keep_alive_;
  Connection::Clock::time_point held_at_;
  std::shared_ptr<State> state_;
};

}  // namespace semcep::connectors
