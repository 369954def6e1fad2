#include <fcntl.h>

#include "connectors/network/mqtt_client.h"
#include "connectors/transports/inbox.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

// The journal's mark once any message has come.
constexpr std::string_view kHasMessages = "m";

// The id is on disk before the broker hears of it.
std::string id_kept_in(const std::string& folder) {
  const std::string path = folder + "/client-id";
  std::string fresh = MqttClient::random_id();
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_DSYNC | O_CLOEXEC, 0666));
  std::string id;
  if (file && file.read_at(0, fresh.size(), id)) {
    if (id.size() == fresh.size()) return id;
    if (std::cmp_equal(pwrite(file.get(), fresh.data(), fresh.size(), 0), fresh.size())) return fresh;
  }
  throw model::DataError("cannot write " + path + ": " + system_message());
}

class Subscriber {
 public:
  Subscriber(UrlOptions& options, std::string folder)
      : peer_(Peer::mqtt(options)),
        filter_(options.url().path),
        id_(options.text("client-id")),
        wants_retained_(options.flag("retained")),
        syncs_(options.flag("sync")),
        folder_(std::move(folder)),
        keeps_session_(!id_.empty() || !folder_.empty()) {
    options.refuse_others();
    if (!MqttClient::is_filter(filter_))
      options.refuse("its path is no topic filter", "write one such as sensors/+/temperature or sensors/#");
  }

  void operator()(Inbox& inbox) {
    if (id_.empty()) id_ = folder_.empty() ? MqttClient::random_id() : id_kept_in(folder_);
    // Each subscription brings the retained messages again.
    const bool takes_retained = wants_retained_ && inbox.mark().empty();
    const auto on_message = [&](std::string_view topic, std::string_view payload, bool is_retained) {
      if ((is_retained && !takes_retained) || !is_wanted(topic)) return;
      inbox.add({payload, topic});
      inbox.set_mark(kHasMessages);
    };
    const bool had_session = keeps_session_ && (was_subscribed_ || !inbox.mark().empty());
    const auto on_subscribed = [&] {
      was_subscribed_ = true;
      inbox.established();
    };
    MqttClient client(peer_, id_, keeps_session_, inbox.connection(), {on_message, on_subscribed});
    if (had_session && !client.has_resumed())
      inbox.connection().note(
          "the broker has forgotten the session, so what was published meanwhile is lost");
    client.subscribe(filter_);
    while (true) {
      if (inbox.store() && syncs_) inbox.journal().sync();
      client.write();
      while (!inbox.may_read()) client.hold();
      client.read();
    }
  }

 private:
  // A session may still hold the subscription of an earlier URL. Under a filter such as `$share/group/a`,
  // topics are the broker's to choose.
  [[nodiscard]] bool is_wanted(std::string_view topic) const {
    return filter_.starts_with('$') || MqttClient::matches(filter_, topic);
  }

  Peer peer_;
  std::string filter_;
  std::string id_;
  bool wants_retained_;
  bool syncs_;
  std::string folder_;
  bool keeps_session_;
  bool was_subscribed_ = false;
};

}  // namespace

std::unique_ptr<Transport> open_mqtt_source(const Url& url, const TransportOptions& options) {
  UrlOptions given(url);
  return std::make_unique<Inbox>(url, options, Subscriber(given, options.folder));
}

}  // namespace semcep::connectors
