#include "connectors/network/transfer.h"

#include <algorithm>

#include <curl/curl.h>
#include <fmt/core.h>

#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr long kMostRedirects = 5;
constexpr std::size_t kReadSize = std::size_t{64} << 10;

CURLM* make_multi() {
  static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = initialized == CURLE_OK ? curl_multi_init() : nullptr;
  if (multi == nullptr) throw Refused("cannot start libcurl");
  return multi;
}

std::string_view name_of(std::string_view header) { return header.substr(0, header.find(':')); }

}  // namespace

void fail_by_status(long status, std::chrono::seconds retry_after, const std::string& about) {
  const std::string reason = fmt::format("the server answered {}{}", status, about);
  if (status == 408 || status == 429 || status >= 500) throw Broken(reason, retry_after);
  if (status == 401 || status == 403) throw Refused(reason, "check the user and the password, or the token");
  throw Refused(reason, status / 100 == 3 ? "give the URL that it redirects to" : "");
}

std::vector<std::string> headers_for(const Peer& peer, std::vector<std::string> ours) {
  ours.emplace_back("User-Agent: semcep/" SEMCEP_VERSION);
  if (!peer.authorization.empty()) ours.push_back(peer.authorization);
  for (const std::string& header : peer.headers) {
    std::erase_if(ours, [&](const std::string& our) {
      return model::equal_ignoring_case(name_of(our), name_of(header));
    });
  }
  ours.insert(ours.end(), peer.headers.begin(), peer.headers.end());
  return ours;
}

// One handle, driven so that its thread can stop at any time.
class Curl {
 public:
  Curl(const Peer& peer, Connection& connection) : connection_(connection), keep_alive_(peer.keep_alive) {
    set(CURLOPT_URL, ((peer.has_tls ? "https://" : "http://") + peer.authority + peer.resource).c_str());
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(Connection::kConnectTimeout.count()));
    set(CURLOPT_SOCKOPTFUNCTION, &Curl::prepare);
    set(CURLOPT_SOCKOPTDATA, this);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    set(CURLOPT_QUICK_EXIT, 1L);  // a stop does not wait for a name server
#endif
    if (!peer.ca_file.empty()) {
      set(CURLOPT_CAINFO, peer.ca_file.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (!peer.cert_file.empty()) {
      set(CURLOPT_SSLCERT, peer.cert_file.c_str());
      set(CURLOPT_SSLKEY, peer.key_file.c_str());
    }
  }
  Curl(const Curl&) = delete;
  Curl& operator=(const Curl&) = delete;
  ~Curl() { curl_multi_remove_handle(multi_.get(), easy()); }

  [[nodiscard]] CURL* easy() const { return easy_.get(); }
  void set(CURLoption option, auto value) { curl_easy_setopt(easy(), option, value); }

  template <typename Value>
  [[nodiscard]] Value info(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(easy(), what, &value);
    return value;
  }

  void start(const std::vector<std::string>& headers = {}) {
    curl_multi_remove_handle(multi_.get(), easy());
    headers_.reset();
    for (const std::string& header : headers)
      headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    set(CURLOPT_HTTPHEADER, headers_.get());
    curl_multi_add_handle(multi_.get(), easy());
  }

  // The result, once there is one.
  std::optional<CURLcode> advance() {
    curl_waitfd alarm{.fd = connection_.alarm(), .events = CURL_WAIT_POLLIN};
    curl_multi_poll(multi_.get(), &alarm, 1, static_cast<int>(Connection::kTick.count()), nullptr);
    connection_.woke();
    int count = 0;
    curl_multi_perform(multi_.get(), &count);
    const CURLMsg* message = curl_multi_info_read(multi_.get(), &count);
    return message == nullptr ? std::nullopt : std::optional(message->data.result);
  }

  // The library's longer messages are not used, since they may quote the URL.
  void check(CURLcode code) const {
    switch (code) {
      case CURLE_OK: return;
      case CURLE_PEER_FAILED_VERIFICATION:
        throw Refused("its certificate is not trusted, or is for another host", kCertificateHint);
      case CURLE_SSL_CACERT_BADFILE:
      case CURLE_SSL_CERTPROBLEM:
      case CURLE_TOO_MANY_REDIRECTS:
      case CURLE_UNSUPPORTED_PROTOCOL:
      case CURLE_URL_MALFORMAT: throw Refused(curl_easy_strerror(code));
      default:
        const long error = code == CURLE_COULDNT_CONNECT ? info<long>(CURLINFO_OS_ERRNO) : 0;
        throw Broken(error != 0 ? system_message(static_cast<int>(error)) : curl_easy_strerror(code));
    }
  }

 private:
  static int prepare(void* curl, curl_socket_t socket, curlsocktype /*purpose*/) {
    keep_alive(socket, static_cast<Curl*>(curl)->keep_alive_);
    return CURL_SOCKOPT_OK;
  }

  Connection& connection_;
  std::chrono::seconds keep_alive_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{make_multi(), curl_multi_cleanup};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

HttpClient::HttpClient(const Peer& peer, Connection& connection)
    : peer_(peer), curl_(std::make_unique<Curl>(peer, connection)) {
  curl_->set(CURLOPT_HEADERFUNCTION, &HttpClient::take_header);
  curl_->set(CURLOPT_HEADERDATA, this);
  curl_->set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_->set(CURLOPT_WRITEFUNCTION, &HttpClient::take_body);
  curl_->set(CURLOPT_WRITEDATA, this);
}

HttpClient::~HttpClient() = default;

void HttpClient::get(std::vector<std::string> headers, std::function<void(std::string_view)> on_body) {
  on_body_ = std::move(on_body);
  // libcurl withholds `Authorization` from another host, but no other header.
  follows_ = peer_.headers.empty();
  curl_->set(CURLOPT_FOLLOWLOCATION, static_cast<long>(follows_));
  curl_->set(CURLOPT_MAXREDIRS, kMostRedirects);
  curl_->set(CURLOPT_REDIR_PROTOCOLS_STR, peer_.has_tls ? "https" : "http,https");
  start(std::move(headers));
}

void HttpClient::post(std::vector<std::string> headers, std::string_view body, std::chrono::seconds timeout,
                      std::function<void(std::string_view)> on_body) {
  on_body_ = std::move(on_body);
  curl_->set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_->set(CURLOPT_POSTFIELDS, body.data());
  curl_->set(CURLOPT_TIMEOUT, static_cast<long>(timeout.count()));
  headers.emplace_back("Expect:");  // spares a large request a round trip
  start(std::move(headers));
}

void HttpClient::start(std::vector<std::string> headers) {
  status_ = 0;
  curl_->start(headers_for(peer_, std::move(headers)));
}

bool HttpClient::advance() {
  const auto result = curl_->advance();
  if (thrown_) std::rethrow_exception(thrown_);
  if (result) curl_->check(*result);
  if (result) status_ = curl_->info<long>(CURLINFO_RESPONSE_CODE);
  return result.has_value();
}

long HttpClient::status() const { return status_; }

std::string HttpClient::content_type() const {
  const char* header = curl_->info<char*>(CURLINFO_CONTENT_TYPE);
  const std::string_view type = header == nullptr ? "" : header;
  return model::lowered(model::trimmed(type.substr(0, type.find(';'))));
}

std::chrono::seconds HttpClient::retry_after() const {
  constexpr curl_off_t kDay = 86'400;
  return std::chrono::seconds(std::clamp<curl_off_t>(curl_->info<curl_off_t>(CURLINFO_RETRY_AFTER), 0, kDay));
}

std::size_t HttpClient::take_header(char* data, std::size_t /*one*/, std::size_t size, void* client) {
  auto& self = *static_cast<HttpClient*>(client);
  if (const std::string_view line(data, size); line == "\r\n" || line == "\n") {
    const long status = self.curl_->info<long>(CURLINFO_RESPONSE_CODE);
    if (status >= 200 && (status / 100 != 3 || !self.follows_)) self.status_ = status;
  }
  return size;
}

std::size_t HttpClient::take_body(char* data, std::size_t /*one*/, std::size_t size, void* client) {
  auto& self = *static_cast<HttpClient*>(client);
  try {
    self.status_ = self.curl_->info<long>(CURLINFO_RESPONSE_CODE);
    if (self.on_body_) self.on_body_({data, size});
    return size;
  } catch (...) {
    self.thrown_ = std::current_exception();
    return 0;
  }
}

ByteStream::ByteStream(const Peer& peer, Connection& connection)
    : curl_(std::make_unique<Curl>(peer, connection)), buffer_(kReadSize, '\0') {
  curl_->set(CURLOPT_CONNECT_ONLY, 1L);
  curl_->set(CURLOPT_HTTPPROXYTUNNEL, 1L);
  if (peer.resource.empty()) curl_->set(CURLOPT_PROXY, "");  // plain TCP is not for a web proxy
  curl_->start();
  std::optional<CURLcode> result;
  while (!result) result = curl_->advance();
  curl_->check(*result);
  socket_ = curl_->info<curl_socket_t>(CURLINFO_ACTIVESOCKET);
}

ByteStream::~ByteStream() = default;

std::optional<std::string_view> ByteStream::receive() {
  std::size_t size = 0;
  const CURLcode code = curl_easy_recv(curl_->easy(), buffer_.data(), buffer_.size(), &size);
  if (code == CURLE_AGAIN) return "";
  if (code != CURLE_OK) throw Broken(curl_easy_strerror(CURLE_RECV_ERROR));
  if (size == 0) return std::nullopt;
  return std::string_view(buffer_.data(), size);
}

void ByteStream::send(std::string& bytes) {
  std::size_t sent = 0;
  while (sent < bytes.size()) {
    std::size_t size = 0;
    const CURLcode code = curl_easy_send(curl_->easy(), &bytes[sent], bytes.size() - sent, &size);
    if (code == CURLE_AGAIN) break;
    if (code != CURLE_OK) throw Broken(curl_easy_strerror(CURLE_SEND_ERROR));
    sent += size;
  }
  bytes.erase(0, sent);
}

}  // namespace semcep::connectors
