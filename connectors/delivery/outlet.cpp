#include "connectors/delivery/outlet.h"

#include "model/diagnostic.h"

namespace semcep::connectors {

std::unique_ptr<Outlet> open_outlet(const Url& url, OutletOptions /*options*/) {
  throw model::UsageError("cannot write " + url.shown + ": no connector has the scheme '" + url.scheme + "'");
}

}  // namespace semcep::connectors
