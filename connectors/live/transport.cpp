#include "connectors/live/transport.h"

#include "connectors/kafka/kafka.h"
#include "connectors/transports/followed_file.h"
#include "connectors/transports/inbox.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {

std::unique_ptr<Transport> open_transport(const Url& url, TransportOptions options) {
  const std::string& scheme = url.scheme;
  if (scheme == "kafka") return open_kafka_transport(url, std::move(options));
  if (scheme == "mqtt" || scheme == "mqtts") return open_mqtt_source(url, options);
  if (scheme == "http" || scheme == "https") return open_event_stream_source(url, options);
  if (scheme == "ws" || scheme == "wss") return open_web_socket_source(url, options);
  if (scheme == "tcp") return open_tcp_source(url, options);
  if (scheme == "follow") return follow_file(url, std::move(options));
  throw model::UsageError(
      "cannot read " + model::printable(url.shown) + ": no connector has the scheme '" + scheme + "'",
      "a source's scheme is kafka, mqtt, mqtts, http, https, ws, wss, tcp, follow, semcep or semceps");
}

}  // namespace semcep::connectors
