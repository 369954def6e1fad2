// TCP and WebSocket have no acknowledgement of a message, so each uses the nearest thing that it has.
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "connectors/delivery/outbox.h"
#include "connectors/network/web_socket.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostAtOnce = std::size_t{64} << 10;

// A line is confirmed once the peer's system has acknowledged its last byte.
void write_lines(const Peer& peer, Outbox& outbox) {
  ByteStream stream(peer, outbox.connection());
  outbox.connection().established();
  std::string unsent;
  std::deque<std::uint64_t> ends;  // of the lines that are not confirmed, in the bytes of this connection
  std::uint64_t total = 0;
  bool is_talking = true;  // a peer that has closed only its own half still reads
  while (true) {
    while (unsent.size() < kMostAtOnce) {
      const Outbox::Parcel* parcel = outbox.next();
      if (parcel == nullptr) break;
      unsent.append(parcel->json).push_back('\n');
      ends.push_back(total += parcel->json.size() + 1);
    }
    const bool has_more = unsent.size() >= kMostAtOnce;
    stream.send(unsent);

    int in_flight = 0;
    if (ioctl(stream.socket(), SIOCOUTQ, &in_flight) != 0) throw Broken(system_message());
    std::size_t count = 0;
    for (; !ends.empty() && ends.front() + in_flight + unsent.size() <= total; ends.pop_front()) ++count;
    outbox.settle(count);

    // No event tells of an acknowledgement.
    const short wishes = (is_talking ? POLLIN : 0) | (has_more || !unsent.empty() ? POLLOUT : 0);
    const short events =
        outbox.connection().wait(stream.socket(), wishes, ends.empty() || !unsent.empty() ? 100ms : 5ms);
    if ((events & (POLLERR | POLLHUP)) != 0) throw Broken("the server closed the connection");
    if ((events & POLLIN) != 0) is_talking = stream.receive().has_value();
  }
}

// Messages are confirmed by the answer to a ping that follows them.
void write_messages(const WebSocketPeer& peer, Outbox& outbox) {
  WebSocket socket(peer, outbox.connection(), [](std::optional<std::string_view> /*reply*/) {});
  outbox.connection().established();
  while (true) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; bytes < kMostAtOnce; ++count) {
      const Outbox::Parcel* parcel = outbox.next();
      if (parcel == nullptr) break;
      socket.send(parcel->json);
      bytes += parcel->json.size();
    }
    if (count == 0) {
      socket.exchange();
      continue;
    }
    socket.ping();
    while (!socket.is_answered()) socket.exchange();
    outbox.settle(count);
  }
}

}  // namespace

std::unique_ptr<Outlet> open_tcp_outlet(const Url& url, const OutletOptions& options) {
  UrlOptions given(url);
  const Peer peer = Peer::tcp(given);
  given.refuse_others();
  return std::make_unique<Outbox>(url, options, [peer](Outbox& outbox) { write_lines(peer, outbox); });
}

std::unique_ptr<Outlet> open_web_socket_outlet(const Url& url, const OutletOptions& options) {
  UrlOptions given(url);
  const WebSocketPeer peer(given);
  given.refuse_others();
  return std::make_unique<Outbox>(url, options, [peer](Outbox& outbox) { write_messages(peer, outbox); });
}

}  // namespace semcep::connectors
