#include "connectors/network/peer.h"

#include <algorithm>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/evp.h>
#include <sys/socket.h>

#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;

constexpr int kLastPort = 65535;
constexpr int kProbes = 3;

bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' && c != '\t'; }

Peer at_address(UrlOptions& options, int usual_port, std::chrono::seconds least_keep_alive = 1s) {
  const std::string& hosts = options.url().hosts;
  Peer peer{.host = hosts, .port = usual_port, .authority = hosts};
  if (const std::size_t colon = hosts.rfind(':'); colon != std::string::npos && !hosts.ends_with(']')) {
    const std::int64_t port = model::parse_integer(hosts.substr(colon + 1)).value_or(0);
    if (port < 1 || port > kLastPort) options.refuse("the port must be from 1 to 65535");
    peer.host.erase(colon);
    peer.port = static_cast<int>(port);
  }
  const bool is_bracketed = peer.host.starts_with('[') && peer.host.ends_with(']');
  if (is_bracketed) peer.host = peer.host.substr(1, peer.host.size() - 2);
  if (peer.host.empty() || peer.host.find_first_of(is_bracketed ? ",# " : ",# :") != std::string::npos ||
      std::ranges::any_of(peer.host, is_control))
    options.refuse("it must name one host");
  if (peer.port == 0) options.refuse("it must name a port");
  peer.keep_alive = options.seconds("keep-alive", least_keep_alive, 30s);
  return peer;
}

void read_login(UrlOptions& options, Peer& peer) {
  peer.user = options.url().user;
  peer.password = options.secret("password");
  if (!options.url().password.empty()) {
    if (!peer.password.empty()) options.refuse("'password' is given more than once");
    peer.password = options.url().password;
  }
  if (peer.user.empty() && !peer.password.empty())
    options.refuse("a password needs a user", "write it before the host, as in user@host");
}

void read_tls(UrlOptions& options, Peer& peer) {
  peer.has_tls = true;
  peer.ca_file = options.readable_file("ca-file");
  peer.cert_file = options.readable_file("cert-file");
  peer.key_file = options.readable_file("key-file");
  if (peer.cert_file.empty() && !peer.key_file.empty()) options.refuse("'key-file' needs 'cert-file'");
  if (peer.key_file.empty()) peer.key_file = peer.cert_file;
  if (const char* usual = std::getenv("SSL_CERT_FILE"); usual != nullptr && peer.ca_file.empty())
    peer.ca_file = usual;
}

// Each of `texts` has a header to a line.
std::vector<std::string> headers_in(const std::vector<std::string>& texts, const UrlOptions& options) {
  std::vector<std::string> headers;
  for (std::string_view text : texts) {
    while (!text.empty()) {
      const std::size_t end = std::min(text.find('\n'), text.size());
      const std::string_view line = model::trimmed(text.substr(0, end));
      text.remove_prefix(std::min(end + 1, text.size()));
      if (line.empty()) continue;
      const std::size_t colon = line.find_first_of(": \t");
      if (colon == 0 || colon >= line.size() || line[colon] != ':' || std::ranges::any_of(line, is_control))
        options.refuse("a header must have the form Name:value");
      headers.emplace_back(line);
    }
  }
  return headers;
}

Peer over_http(UrlOptions& options, bool has_tls, int plain_port, std::string resource) {
  Peer peer = at_address(options, has_tls ? 443 : plain_port);
  peer.resource = std::move(resource);
  if (std::ranges::any_of(peer.resource, [](unsigned char c) { return c <= ' '; }))
    options.refuse("its path or query has a space or a control character", "write a space as %20");
  read_login(options, peer);
  const std::string token = options.secret("token");
  if (std::ranges::any_of(token, is_control)) options.refuse("'token' has a control character in it");
  if (!token.empty() && !peer.user.empty()) options.refuse("it has both a user and a token");
  if (!token.empty()) peer.authorization = "Authorization: Bearer " + token;
  if (!peer.user.empty())
    peer.authorization = "Authorization: Basic " + base64(peer.user + ':' + peer.password);
  peer.headers = headers_in(options.secrets("header"), options);
  if (has_tls) read_tls(options, peer);
  return peer;
}

}  // namespace

Peer Peer::tcp(UrlOptions& options) {
  if (!options.url().path.empty() || !options.url().user.empty())
    options.refuse("it can have neither a path nor a user", "write tcp://host:port");
  return at_address(options, 0);
}

Peer Peer::mqtt(UrlOptions& options) {
  const bool has_tls = options.url().scheme == "mqtts";
  Peer peer = at_address(options, has_tls ? 8883 : 1883, 5s);  // libmosquitto takes no less
  read_login(options, peer);
  if (has_tls) read_tls(options, peer);
  return peer;
}

Peer Peer::web(UrlOptions& options) {
  const Url& url = options.url();
  const bool has_tls = url.scheme == "https" || url.scheme == "wss";
  return over_http(options, has_tls, 80, url.resource);
}

Peer Peer::node(UrlOptions& options) {
  const Url& url = options.url();
  const std::size_t origin = url.scheme.size() + std::string_view("://").size() + url.hosts.size();
  Peer peer = over_http(options, url.scheme == "semceps", 7370, url.shown.substr(origin));
  if (!peer.has_tls && (url.hosts.ends_with(']') || url.hosts.find(':') == std::string::npos))
    peer.authority += ":" + std::to_string(peer.port);
  return peer;
}

void keep_alive(int socket, std::chrono::seconds silence) {
  const auto set = [socket](int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
  };
  const int seconds = static_cast<int>(silence.count());
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, seconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(1, seconds / kProbes));
  set(IPPROTO_TCP, TCP_KEEPCNT, kProbes);
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

}  // namespace semcep::connectors
