#include <set>

#include "connectors/delivery/outbox.h"
#include "connectors/network/mqtt_client.h"

namespace semcep::connectors {
namespace {

std::string topic_for(std::string pattern, const std::string& event) {
  constexpr std::string_view kEvent = "{event}";
  for (auto at = pattern.find(kEvent); at != std::string::npos; at = pattern.find(kEvent, at + event.size()))
    pattern.replace(at, kEvent.size(), event);
  return pattern;
}

class Publisher {
 public:
  explicit Publisher(UrlOptions& options)
      : peer_(Peer::mqtt(options)),
        topic_(options.url().path),
        id_(options.text("client-id")),
        retains_(options.flag("retain")) {
    options.refuse_others();
    if (!MqttClient::is_topic(topic_))
      options.refuse("its path is no topic to publish to",
                     "write one without + and #, such as alerts/{event}");
    if (id_.empty()) id_ = MqttClient::random_id();
  }

  void operator()(Outbox& outbox) const {
    std::deque<int> in_flight;
    std::set<int> acknowledged;
    const auto on_published = [&](int number) {
      acknowledged.insert(number);
      for (; !in_flight.empty() && acknowledged.erase(in_flight.front()) > 0; in_flight.pop_front())
        outbox.settle(1);
    };
    MqttClient client(peer_, id_, false, outbox.connection(), {.on_published = on_published});
    outbox.connection().established();
    while (true) {
      while (in_flight.size() < MqttClient::kMostInFlight) {
        const Outbox::Parcel* parcel = outbox.next();
        if (parcel == nullptr) break;
        in_flight.push_back(client.publish(topic_for(topic_, parcel->event), parcel->json, retains_));
      }
      client.write();
      client.read();
    }
  }

 private:
  Peer peer_;
  std::string topic_;
  std::string id_;
  bool retains_;
};

}  // namespace

std::unique_ptr<Outlet> open_mqtt_outlet(const Url& url, const OutletOptions& options) {
  UrlOptions given(url);
  return std::make_unique<Outbox>(url, options, Publisher(given));
}

}  // namespace semcep::connectors
