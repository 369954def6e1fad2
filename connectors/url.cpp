#include "connectors/url.h"

#include <algorithm>
#include <charconv>

#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::string_view kFollow = "follow:";
constexpr std::size_t kNone = std::string_view::npos;

// Returns what stands before the first `mark`, and leaves what stands after it.
std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view taken = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

// A `%` that starts no escape stands for itself.
std::string decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16).ptr > &text[at + 2];
    plain += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return plain;
}

// Of the last host, if it has a port.
bool has_numeric_port(std::string_view hosts) {
  const std::size_t colon = hosts.find_last_of(":],");
  return colon == kNone || hosts[colon] != ':' ||
         (colon + 1 < hosts.size() && std::ranges::all_of(hosts.substr(colon + 1), model::is_digit));
}

}  // namespace

bool is_url(std::string_view location) {
  const std::size_t end = location.find("://");
  const auto is_in_scheme = [](char c) {
    return (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z') || model::is_digit(c) || c == '+';
  };
  return location.starts_with(kFollow) ||
         (end != kNone && end > 0 && std::ranges::all_of(location.substr(0, end), is_in_scheme));
}

Url::Url(std::string_view text) : written(text) {
  if (!is_url(text)) throw model::UsageError("'" + model::printable(text) + "' is no URL");
  scheme = model::lowered(take_until(text, ':'));
  if (scheme == "follow") {
    shown = written;
    path = text.substr(text.starts_with("//") ? 2 : 0);
    return;
  }
  text.remove_prefix(2);
  const bool has_at = text.find('@') != kNone;
  std::string_view place = take_until(text, is_web() ? '#' : '?');
  std::string_view authority = place.substr(0, place.find_first_of("/?"));
  place.remove_prefix(authority.size());
  if (const std::size_t at = authority.rfind('@'); at != kNone) {
    std::string_view login = authority.substr(0, at);
    user = decoded(take_until(login, ':'));
    password = decoded(login);
    authority.remove_prefix(at + 1);
  }
  hosts = authority;
  if (!has_numeric_port(authority)) {
    // What stands for the port may be the start of a password.
    throw model::UsageError("the port of a URL with the scheme '" + scheme + "' is no number",
                            has_at ? "in a password, write / as %2F, ? as %3F and # as %23" : "");
  }
  if (is_web()) resource = (place.starts_with('/') ? "" : "/") + std::string(place);
  place = place.substr(0, place.find('?'));
  shown = scheme + "://" + hosts + std::string(place);
  path = decoded(place.substr(place.empty() ? 0 : 1));
  while (!text.empty()) {
    std::string_view pair = take_until(text, '&');
    const std::string name = decoded(take_until(pair, '='));
    if (!name.empty()) options.emplace_back(name, decoded(pair));
  }
}

}  // namespace semcep::connectors
