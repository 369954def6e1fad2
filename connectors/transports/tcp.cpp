#include <algorithm>
#include <array>

#include <netdb.h>
#include <sys/socket.h>

#include "connectors/network/lines.h"
#include "connectors/network/transfer.h"
#include "connectors/transports/inbox.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kMostClients = 256;                    // more wait to be accepted
constexpr std::size_t kMostUnfinished = 4 * kLongestRecord;  // bytes, of the lines of all clients
constexpr std::size_t kReadSize = std::size_t{64} << 10;

void add_lines(LineSplitter& lines, std::string_view bytes, Inbox& inbox, std::string_view key = {}) {
  lines.split(bytes, [&](LineSplitter::Line line) {
    inbox.add({.payload = line.text, .key = key, .is_too_long = line.is_too_long});
  });
}

// Half a row of CSV would read as other numbers.
void drop_unfinished(const LineSplitter& lines, Inbox& inbox) {
  if (lines.held() > 0)
    inbox.connection().note("dropped " + model::counted(lines.held(), "byte") + " with no line end");
}

void read_from(const Peer& peer, Inbox& inbox) {
  ByteStream stream(peer, inbox.connection());
  inbox.established();
  LineSplitter lines;
  try {
    while (true) {
      if (!inbox.may_read()) continue;
      inbox.connection().wait(stream.socket(), POLLIN);
      const auto bytes = stream.receive();
      if (!bytes) throw Broken("the server closed the connection");
      add_lines(lines, *bytes, inbox);
    }
  } catch (const Broken&) {
    drop_unfinished(lines, inbox);
    throw;
  }
}

Descriptor listen_at(const Peer& peer) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(peer.host.c_str(), std::to_string(peer.port).c_str(), &wanted, &found))
    throw Refused(std::string("cannot listen: ") + gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  // Of the addresses of a name such as `localhost`, every client can reach that of IPv4.
  const addrinfo* address = found;
  while (address->ai_family != AF_INET && address->ai_next != nullptr) address = address->ai_next;
  Descriptor door(socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int yes = 1;
  if (door && setsockopt(door.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
      bind(door.get(), address->ai_addr, address->ai_addrlen) == 0 && listen(door.get(), SOMAXCONN) == 0)
    return door;
  if (errno == EADDRINUSE) throw Broken(system_message());
  throw Refused("cannot listen: " + system_message());
}

class Listener {
 public:
  Listener(const Peer& peer, Inbox& inbox)
      : keep_alive_(peer.keep_alive), inbox_(inbox), door_(listen_at(peer)) {}

  void run() {
    inbox_.established();
    while (true) {
      if (!inbox_.may_read()) continue;
      std::vector<pollfd> wishes;
      wishes.reserve(clients_.size() + 1);
      for (const Client& client : clients_) wishes.push_back({.fd = client.socket.get(), .events = POLLIN});
      wishes.push_back({.fd = clients_.size() < kMostClients ? door_.get() : -1, .events = POLLIN});
      inbox_.connection().wait(wishes);
      for (std::size_t i = 0; i < clients_.size(); ++i) {
        if (wishes[i].revents != 0) read(clients_[i]);
      }
      limit_unfinished();
      std::erase_if(clients_, [](const Client& client) { return !client.socket; });
      if (wishes.back().revents != 0) admit();
    }
  }

 private:
  struct Client {
    Descriptor socket;
    std::string address;
    LineSplitter lines;
  };

  void admit() {
    sockaddr_storage storage{};
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    Descriptor socket(accept4(door_.get(), address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket) return inbox_.connection().wait({});  // it may be out of descriptors
    keep_alive(socket.get(), keep_alive_);
    std::array<char, NI_MAXHOST> host{};
    getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    clients_.push_back({std::move(socket), host.data(), LineSplitter()});
  }

  void read(Client& client) {
    const ssize_t size = recv(client.socket.get(), buffer_.data(), buffer_.size(), 0);
    if (size > 0)
      return add_lines(client.lines, std::string_view(buffer_).substr(0, size), inbox_, client.address);
    if (size == 0 || (errno != EAGAIN && errno != EINTR)) dismiss(client);
  }

  void limit_unfinished() {
    const auto held = [](const Client& client) { return client.lines.held(); };
    std::size_t total = 0;
    for (const Client& client : clients_) total += held(client);
    while (total > kMostUnfinished) {
      Client& largest = *std::ranges::max_element(clients_, {}, held);
      total -= held(largest);
      dismiss(largest);
    }
  }

  void dismiss(Client& client) {
    drop_unfinished(std::exchange(client.lines, LineSplitter()), inbox_);
    client.socket = Descriptor();
  }

  std::chrono::seconds keep_alive_;
  Inbox& inbox_;
  Descriptor door_;
  std::vector<Client> clients_;
  std::string buffer_ = std::string(kReadSize, '\0');
};

}  // namespace

std::unique_ptr<Transport> open_tcp_source(const Url& url, const TransportOptions& options) {
  UrlOptions given(url);
  const Peer peer = Peer::tcp(given);
  const bool listens = given.flag("listen");
  given.refuse_others();
  const auto attempt = [peer, listens](Inbox& inbox) {
    listens ? Listener(peer, inbox).run() : read_from(peer, inbox);
  };
  return std::make_unique<Inbox>(url, options, attempt, Inbox::Unit::kLine);
}

}  // namespace semcep::connectors
