#include "connectors/live/transport.h"

#include "model/diagnostic.h"

namespace semcep::connectors {

std::unique_ptr<Transport> open_transport(const Url& url, TransportOptions /*options*/) {
  throw model::UsageError("cannot read " + url.shown + ": no connector has the scheme '" + url.scheme + "'");
}

}  // namespace semcep::connectors
