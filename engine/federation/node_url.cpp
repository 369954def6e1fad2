#include "engine/federation/node_url.h"

#include "model/text.h"

namespace semcep::engine::federation {

bool is_node_url(const std::string& location) {
  const std::string lowered = model::lowered(location);
  return lowered.starts_with("semcep://") || lowered.starts_with("semceps://");
}

NodeUrl::NodeUrl(const std::string& location) {
  const connectors::Url url(location);
  connectors::UrlOptions options(url);
  shown = url.shown;
  peer = connectors::Peer::node(options);
  if (peer.resource.empty() || peer.resource.ends_with('/'))
    options.refuse("it names no stream", "write " + url.scheme + "://host:port/STREAM");
  // What stands before the stream's name is the path under which a proxy has the service.
  peer.resource.insert(peer.resource.rfind('/'), "/v1/streams").append("/subscription");

  if (const std::string push = options.text("push"); !push.empty()) {
    const std::optional<PushLevel> named = push_level_named(push);
    if (!named) options.refuse("'push' must be none, filters or statements");
    level = *named;
  }
  const std::string start = options.text("start");
  if (!start.empty() && start != "earliest" && start != "latest")
    options.refuse("'start' must be earliest or latest");
  starts_at_end = start == "latest";
  skips_gaps = options.flag("skip-gaps");
  options.refuse_others();
}

}  // namespace semcep::engine::federation
