#include <algorithm>

#include "connectors/network/web_socket.h"
#include "connectors/transports/event_stream.h"
#include "connectors/transports/inbox.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;
using Clock = Connection::Clock;

constexpr long kNoContent = 204;

class EventStreamReader {
 public:
  explicit EventStreamReader(UrlOptions& options)
      : peer_(Peer::web(options)),
        types_(options.texts("event")),
        timeout_(options.seconds("timeout", 1s, 0s)) {
    options.refuse_others();
  }

  // The journal's mark is the id of the last event.
  void operator()(Inbox& inbox) {
    EventStreamParser parser(inbox.mark());
    try {
      read(parser, inbox);
    } catch (const Broken& broken) {
      if (parser.retry() > 0ms) retry_ = parser.retry();
      throw Broken(broken.what(), std::max(broken.pause, retry_));
    }
  }

 private:
  void read(EventStreamParser& parser, Inbox& inbox) const {
    std::vector<std::string> headers{"Accept: text/event-stream", "Cache-Control: no-cache"};
    if (!inbox.mark().empty()) headers.push_back("Last-Event-ID: " + inbox.mark());
    HttpClient http(peer_, inbox.connection());
    auto heard_at = Clock::now();
    bool is_open = false;
    const auto open = [&] {
      if (std::exchange(is_open, true)) return;
      check_reply(http);
      inbox.established();
    };
    http.get(std::move(headers), [&](std::string_view bytes) {
      open();
      heard_at = Clock::now();
      parser.parse(bytes, [&](const EventStreamParser::Event& event) { take(event, inbox); });
    });
    for (bool is_complete = false; !is_complete;) {
      while (!inbox.may_read()) heard_at = Clock::now();
      is_complete = http.advance();
      if (http.status() == kNoContent) return;
      if (http.status() != 0) open();
      const std::chrono::seconds patience = timeout_ > 0s || is_open ? timeout_ : 2 * peer_.keep_alive;
      if (patience > 0s && Clock::now() - heard_at > patience)
        throw Broken("nothing came for " + std::to_string(patience.count()) + "s");
    }
    throw Broken("the server ended the stream");
  }

  static void check_reply(const HttpClient& http) {
    if (http.status() != 200) fail_by_status(http.status(), http.retry_after());
    if (const std::string type = http.content_type(); type != "text/event-stream") {
      throw Refused(
          "the server sent '" + model::printable(type) + "', not text/event-stream",
          "an HTTP source gives Server-Sent Events; to read a file, pipe it from curl into --input -");
    }
  }

  void take(const EventStreamParser::Event& event, Inbox& inbox) const {
    if (types_.empty() || std::ranges::find(types_, event.type) != types_.end()) {
      inbox.add(
          {.payload = event.data, .topic = event.type, .key = event.id, .is_too_long = event.is_too_long});
    }
    inbox.set_mark(event.id);
  }

  Peer peer_;
  std::vector<std::string> types_;
  std::chrono::seconds timeout_;
  std::chrono::milliseconds retry_{};
};

}  // namespace

std::unique_ptr<Transport> open_event_stream_source(const Url& url, const TransportOptions& options) {
  UrlOptions given(url);
  return std::make_unique<Inbox>(url, options, EventStreamReader(given));
}

std::unique_ptr<Transport> open_web_socket_source(const Url& url, const TransportOptions& options) {
  UrlOptions given(url);
  const WebSocketPeer peer(given);
  given.refuse_others();
  return std::make_unique<Inbox>(url, options, [peer](Inbox& inbox) {
    WebSocket socket(peer, inbox.connection(), [&](std::optional<std::string_view> message) {
      inbox.add({.payload = message.value_or(""), .is_too_long = !message});
    });
    inbox.established();
    while (true) {
      if (inbox.may_read()) socket.exchange();
    }
  });
}

}  // namespace semcep::connectors
