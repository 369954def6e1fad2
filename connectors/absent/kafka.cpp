#include "connectors/kafka/kafka.h"

#include "connectors/absent/absent.h"

namespace semcep::connectors {

// NOLINTBEGIN(performance-unnecessary-value-param): the real ones keep their options
std::unique_ptr<Transport> open_kafka_transport(const Url& url, TransportOptions /*options*/) {
  refuse_absent("read", url, "Kafka", "SEMCEP_KAFKA");
}

std::unique_ptr<Outlet> open_kafka_outlet(const Url& url, OutletOptions /*options*/) {
  refuse_absent("write", url, "Kafka", "SEMCEP_KAFKA");
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace semcep::connectors
