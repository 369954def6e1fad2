#include "connectors/absent/absent.h"
#include "connectors/delivery/outbox.h"
#include "connectors/transports/inbox.h"

namespace semcep::connectors {

std::unique_ptr<Transport> open_mqtt_source(const Url& url, const TransportOptions& /*options*/) {
  refuse_absent("read", url, "MQTT", "SEMCEP_MQTT");
}

std::unique_ptr<Outlet> open_mqtt_outlet(const Url& url, const OutletOptions& /*options*/) {
  refuse_absent("write", url, "MQTT", "SEMCEP_MQTT");
}

}  // namespace semcep::connectors
