#include "kb/endpoint/address.h"

#include <cstdlib>
#include <memory>
#include <ranges>
#include <vector>

#include <curl/curl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "kb/location.h"
#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"
#include "model/time.h"

namespace semcep::kb::endpoint {
namespace {

constexpr std::chrono::seconds kDefaultTimeout{60};
constexpr std::size_t kDefaultConnections = 4;
constexpr std::int64_t kMaxConnections = 64;

class Url {
 public:
  explicit Url(const std::string& text) : error_(curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0)) {}

  [[nodiscard]] const char* error() const {
    return error_ == CURLUE_OK ? nullptr : curl_url_strerror(error_);
  }

  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    if (curl_url_get(url_.get(), part, &text, flags) != CURLUE_OK) return {};
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text;
  }

  void set(CURLUPart part, const std::string& text) {
    curl_url_set(url_.get(), part, text.empty() ? nullptr : text.c_str(), 0);
  }

  [[nodiscard]] std::string origin() const {
    return model::lowered(get(CURLUPART_SCHEME) + "://" + get(CURLUPART_HOST)) + ':' +
           get(CURLUPART_PORT, CURLU_DEFAULT_PORT);
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
  CURLUcode error_;
};

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  return value == nullptr ? "" : value;
}

// What follows SEMCEP_KB_USER or SEMCEP_KB_TOKEN in the names of the variables that are set.
std::vector<std::string> credential_suffixes() {
  std::vector<std::string> suffixes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string name(setting.substr(0, setting.find('=')));
    for (const std::string_view start : {"SEMCEP_KB_USER", "SEMCEP_KB_TOKEN"}) {
      if (name.starts_with(start) && !variable(name).empty()) suffixes.push_back(name.substr(start.size()));
    }
  }
  return suffixes;
}

// A program may name any URL, so credentials say which server they are for.
Credentials credentials_for(const std::string& origin) {
  for (const std::string& suffix : credential_suffixes()) {
    const std::string name = "SEMCEP_KB_ORIGIN" + suffix;
    const Url meant(variable(name));
    if (meant.error() != nullptr) {
      throw model::UsageError("credentials are set, but " + name + " does not say which server they are for",
                              "set it to a scheme, host and port, such as https://kb.example.org");
    }
    if (meant.origin() != origin) continue;
    Credentials found{variable("SEMCEP_KB_USER" + suffix), variable("SEMCEP_KB_PASSWORD" + suffix),
                      variable("SEMCEP_KB_TOKEN" + suffix)};
    if (found.token.find_first_of("\r\n") != std::string::npos)
      throw model::UsageError("SEMCEP_KB_TOKEN" + suffix + " has a line break in it");
    return found;
  }
  return {};
}

std::chrono::milliseconds configured_timeout() {
  const std::string text = variable("SEMCEP_KB_TIMEOUT");
  if (text.empty()) return kDefaultTimeout;
  const auto duration = model::parse_duration(text);
  if (!duration || *duration < model::kMillisecond || *duration > model::kDay) {
    throw model::UsageError("SEMCEP_KB_TIMEOUT is '" + model::printable(text) + "'",
                            "give a duration from 1ms to 24h, such as 30s");
  }
  return std::chrono::milliseconds(*duration / model::kMillisecond);
}

std::size_t configured_connections() {
  const std::string text = variable("SEMCEP_KB_CONNECTIONS");
  if (text.empty()) return kDefaultConnections;
  const auto number = model::parse_integer(text);
  if (!number || *number < 1 || *number > kMaxConnections) {
    throw model::UsageError("SEMCEP_KB_CONNECTIONS is '" + model::printable(text) + "'",
                            fmt::format("give a number from 1 to {}", kMaxConnections));
  }
  return static_cast<std::size_t>(*number);
}

}  // namespace

Address::Address(const std::string& location)
    : shown(model::printable(shown_location(location))),
      authorities(variable("SSL_CERT_FILE")),
      timeout(configured_timeout()),
      connections(configured_connections()) {
  Url parts(location);
  if (parts.error() != nullptr) throw model::UsageError(shown + " is not a valid URL: " + parts.error());
  credentials = {parts.get(CURLUPART_USER, CURLU_URLDECODE), parts.get(CURLUPART_PASSWORD, CURLU_URLDECODE)};
  if (credentials.user.empty()) credentials = credentials_for(parts.origin());

  // In the body, the choice of graphs survives a redirect.
  const std::string query = parts.get(CURLUPART_QUERY);
  std::string others;
  for (const auto piece : std::views::split(query, '&')) {
    const std::string field(piece.begin(), piece.end());
    const bool is_graph = field.starts_with("default-graph-uri=") || field.starts_with("named-graph-uri=");
    (is_graph ? dataset : others) += field + '&';
  }
  if (!others.empty()) others.pop_back();
  parts.set(CURLUPART_QUERY, others);
  parts.set(CURLUPART_USER, {});
  parts.set(CURLUPART_PASSWORD, {});
  url = parts.get(CURLUPART_URL);
}

std::string Address::form(std::string_view query) const {
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, query.data(), static_cast<int>(query.size())), curl_free);
  if (escaped == nullptr) throw model::DataError("a query for " + shown + " is too long to send");
  return dataset + "query=" + escaped.get();
}

std::string Address::redacted(std::string text) const {
  const std::string query = Url(url).get(CURLUPART_QUERY);
  const std::string_view mask = "***";
  for (const std::string& secret : {credentials.password, credentials.token, query}) {
    if (secret.empty()) continue;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + mask.size()))
      text.replace(at, secret.size(), mask);
  }
  // An echoed header holds the password in base 64.
  if (const auto at = text.find("Basic "); at != std::string::npos && !credentials.user.empty())
    text.erase(at);
  return text;
}

}  // namespace semcep::kb::endpoint
