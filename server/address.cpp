#include "server/address.h"

#include <algorithm>
#include <charconv>

#include <arpa/inet.h>

#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::server {

Address::Address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::string_view digits = text.substr(colon + 1);
  std::uint16_t number = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), number);
  if (colon != std::string_view::npos) host = host_of(text);
  port = number;
  const bool is_whole = colon == std::string_view::npos || text.substr(0, colon) == host ||
                        text.substr(0, colon) == "[" + host + "]";
  if (failure != std::errc() || end != digits.end() || host.empty() || !is_whole) {
    throw model::UsageError("--listen: '" + model::printable(text) + "' is no address",
                            "write a port, or a host and a port: 7370, 0.0.0.0:7370 or [::1]:7370");
  }
  // What the resolver makes of it need not be loopback.
  if (model::equal_ignoring_case(host, "localhost")) host = "127.0.0.1";
}

std::string Address::text() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + std::to_string(port);
}

bool is_loopback(std::string_view host) {
  const std::string name = model::lowered(host);
  if (in_addr four{}; inet_pton(AF_INET, name.c_str(), &four) == 1)
    return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
  if (in6_addr six{}; inet_pton(AF_INET6, name.c_str(), &six) == 1)
    return std::ranges::equal(six.s6_addr, in6addr_loopback.s6_addr);
  return name == "localhost";
}

std::string_view host_of(std::string_view authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

}  // namespace semcep::server
