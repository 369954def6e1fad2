#include "connectors/delivery/outlet.h"

#include "connectors/delivery/outbox.h"
#include "connectors/kafka/kafka.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {

std::unique_ptr<Outlet> open_outlet(const Url& url, OutletOptions options) {
  const std::string& scheme = url.scheme;
  if (scheme == "kafka") return open_kafka_outlet(url, std::move(options));
  if (scheme == "mqtt" || scheme == "mqtts") return open_mqtt_outlet(url, options);
  if (scheme == "http" || scheme == "https") return open_webhook(url, options);
  if (scheme == "ws" || scheme == "wss") return open_web_socket_outlet(url, options);
  if (scheme == "tcp") return open_tcp_outlet(url, options);
  throw model::UsageError(
      "cannot write " + model::printable(url.shown) + ": no connector has the scheme '" + scheme + "'",
      "a destination's scheme is kafka, mqtt, mqtts, http, https, ws, wss or tcp");
}

}  // namespace semcep::connectors
