#include "server/guard.h"

#include <algorithm>

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::server {
namespace {

constexpr std::size_t kShortestToken = 16;

// RFC 6750, section 2.1.
bool is_in_token(char c) {
  return model::is_digit(c) || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z') ||
         std::string_view("-._~+/=").find(c) != std::string_view::npos;
}

// By their digests, so that the time tells nothing of the token or of its length.
bool is_same_secret(std::string_view left, std::string_view right) {
  const auto digest = [](std::string_view text) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
    SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
    return bytes;
  };
  return CRYPTO_memcmp(digest(left).data(), digest(right).data(), SHA256_DIGEST_LENGTH) == 0;
}

// A browser says where a request comes from, and a page cannot forge it. Other clients say nothing.
bool is_cross_origin(const Request& request) {
  if (const std::string site = request.header("sec-fetch-site"); !site.empty())
    return site != "same-origin" && site != "none";
  if (!request.headers.contains("origin")) return false;
  const std::string origin = model::lowered(request.header("origin"));
  const std::string host = model::lowered(request.header("host"));
  return origin != "http://" + host && origin != "https://" + host;
}

}  // namespace

Guard::Guard(const Address& address, std::string token) : token_(std::move(token)) {
  constexpr const char* kHowToMake = "make one with: openssl rand -hex 24";
  if (token_.empty() && !is_loopback(address.host)) {
    throw model::UsageError(address.text() + " is not a loopback address, so the service needs a token",
                            std::string("give it with --token-file FILE or in $SEMCEP_TOKEN; ") + kHowToMake);
  }
  if (!token_.empty() && (token_.size() < kShortestToken || !std::ranges::all_of(token_, is_in_token)))
    throw model::UsageError("a token has 16 or more letters, digits and signs of -._~+/=", kHowToMake);
}

void Guard::check_origin(const Request& request) const {
  // Another site can point a name of its own at loopback, and is then its own origin.
  const std::string host = request.header("host");
  if (token_.empty() && !host.empty() && !is_loopback(host_of(host))) {
    throw HttpError(403,
                    "a service without a token does not answer to the name '" + model::printable(host) + "'",
                    "call it as localhost or 127.0.0.1, or start it with a token");
  }
  if (request.method != "GET" && request.method != "HEAD" && is_cross_origin(request))
    throw HttpError(403, "a page of another origin may not change anything here");
}

void Guard::check_token(const Request& request) const {
  if (token_.empty()) return;
  constexpr std::string_view kScheme = "bearer ";
  const std::string given = request.header("authorization");
  if (!model::lowered(given).starts_with(kScheme))
    throw HttpError(401, "this service needs its token", "send the header 'Authorization: Bearer TOKEN'");
  if (!is_same_secret(model::trimmed(std::string_view(given).substr(kScheme.size())), token_))
    throw HttpError(401, "the token is wrong");
}

}  // namespace semcep::server
