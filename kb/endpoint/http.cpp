#include "kb/endpoint/http.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include <curl/curl.h>

#include "model/diagnostic.h"

namespace semcep::kb::endpoint {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kConnectTimeout = 10s;
constexpr std::chrono::seconds kLongestHold = 24h;
constexpr long kMaxRedirects = 5;
constexpr const char* kUserAgent = "semcep/" SEMCEP_VERSION " (semantic complex event processing) libcurl";

bool is_lasting(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_UNSUPPORTED_PROTOCOL ||
         code == CURLE_URL_MALFORMAT;
}

struct Job {
  std::weak_ptr<const Request> request;  // expires on cancellation
  std::promise<Response> promise;
};

// A request on the wire.
class Transfer {
 public:
  Transfer(CURLM* multi, const Request& request, Job job)
      : multi_(multi), lane_(request.lane), job_(std::move(job)) {
    const Address& address = lane_->address;
    set(CURLOPT_URL, address.url.c_str());
    set(CURLOPT_COPYPOSTFIELDS, request.form.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, kUserAgent);
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(kConnectTimeout.count()));
    set(CURLOPT_WRITEFUNCTION, &Transfer::take);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
    set(CURLOPT_POSTREDIR, static_cast<long>(CURL_REDIR_POST_ALL));
    set(CURLOPT_REDIR_PROTOCOLS_STR, address.url.starts_with("https") ? "https" : "http,https");
    if (!address.authorities.empty()) set(CURLOPT_CAINFO, address.authorities.c_str());
    authorize(address.credentials);
    curl_multi_add_handle(multi_, easy_.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  [[nodiscard]] const CURL* handle() const { return easy_.get(); }
  [[nodiscard]] const Lane* lane() const { return lane_.get(); }
  [[nodiscard]] bool is_cancelled() const { return job_.request.expired(); }

  void finish(CURLcode code) {
    response_.end = end_of(code);
    response_.error = curl_easy_strerror(code);
    response_.status = info<long>(CURLINFO_RESPONSE_CODE);
    response_.bytes = info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T);
    response_.server = header("Server");
    response_.max_rows = header("X-SPARQL-MaxRows");
    response_.sql_state = header("X-SQL-State");
    if (const std::chrono::seconds pause{info<curl_off_t>(CURLINFO_RETRY_AFTER)}; pause > 0s)
      lane_->held_until = std::max(lane_->held_until.load(), Clock::now() + std::min(pause, kLongestHold));
    job_.promise.set_value(std::move(response_));
  }

 private:
  static curl_slist* make_headers() {
    curl_slist* accept = curl_slist_append(
        nullptr, "Accept: application/sparql-results+json, application/sparql-results+xml;q=0.8");
    return curl_slist_append(accept, "Expect:");  // spares large requests a round trip
  }

  static std::size_t take(char* data, std::size_t /*one*/, std::size_t size, void* transfer) {
    std::string& body = static_cast<Transfer*>(transfer)->response_.body;
    if (body.size() + size > kMaxReplyBytes) return 0;
    try {
      body.append(data, size);
    } catch (const std::bad_alloc&) {
      return 0;
    }
    return size;
  }

  void set(CURLoption option, auto value) { curl_easy_setopt(easy_.get(), option, value); }

  // libcurl withholds these when a redirect changes the scheme, the host or the port.
  void authorize(const Credentials& credentials) {
    if (!credentials.token.empty()) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, credentials.token.c_str());
    } else if (!credentials.user.empty()) {
      set(CURLOPT_USERNAME, credentials.user.c_str());
      set(CURLOPT_PASSWORD, credentials.password.c_str());
    }
  }

  template <typename Number>
  [[nodiscard]] Number info(CURLINFO what) const {
    Number number = 0;
    curl_easy_getinfo(easy_.get(), what, &number);
    return number;
  }

  [[nodiscard]] std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }

  [[nodiscard]] Response::End end_of(CURLcode code) const {
    if (code == CURLE_OK) return Response::End::kComplete;
    if (code == CURLE_WRITE_ERROR) return Response::End::kTooLarge;
    if (code == CURLE_OPERATION_TIMEDOUT && info<long>(CURLINFO_REQUEST_SIZE) > 0)
      return Response::End::kTimedOut;
    return is_lasting(code) ? Response::End::kRefused : Response::End::kBroken;
  }

  CURLM* multi_;
  std::shared_ptr<Lane> lane_;
  Job job_;
  Response response_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{make_headers(), curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

CURLM* make_multi() {
  static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = initialized == CURLE_OK ? curl_multi_init() : nullptr;
  if (multi == nullptr) throw model::DataError("cannot start libcurl");
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 256L);  // by default, idle moments shrink the pool
  return multi;
}

}  // namespace

class Http::Loop {
 public:
  void add(Job job) {
    {
      const std::lock_guard lock(mutex_);
      waiting_.push_back(std::move(job));
    }
    curl_multi_wakeup(multi_.get());
  }

 private:
  void run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_.get()); });
    while (!stop.stop_requested()) {
      active_.remove_if([](const Transfer& transfer) { return transfer.is_cancelled(); });
      const auto pause = std::chrono::ceil<std::chrono::milliseconds>(start_what_is_due());
      int running = 0;
      curl_multi_perform(multi_.get(), &running);
      if (!finish_what_is_done())
        curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(pause.count()), nullptr);
    }
  }

  [[nodiscard]] bool has_room(const Lane& lane) const {
    return std::cmp_less(std::ranges::count(active_, &lane, &Transfer::lane), lane.address.connections);
  }

  // Returns how long it is until more may be due.
  Clock::duration start_what_is_due() {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    Clock::duration pause = 1s;
    for (auto job = waiting_.begin(); job != waiting_.end();) {
      if (const auto request = job->request.lock()) {
        const Clock::time_point due = std::max(request->not_before, request->lane->held_until.load());
        if (due > now) pause = std::min(pause, due - now);
        if (due > now || !has_room(*request->lane)) {
          ++job;
          continue;
        }
        active_.emplace_back(multi_.get(), *request, std::move(*job));
      }
      job = waiting_.erase(job);
    }
    return pause;
  }

  bool finish_what_is_done() {
    const std::size_t before = active_.size();
    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
      const auto transfer = std::ranges::find(active_, message->easy_handle, &Transfer::handle);
      transfer->finish(message->data.result);
      active_.erase(transfer);
    }
    return active_.size() < before;
  }

  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{make_multi(), curl_multi_cleanup};
  std::mutex mutex_;
  std::list<Job> waiting_;
  std::list<Transfer> active_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

Http::Http() : loop_(std::make_unique<Loop>()) {}
Http::~Http() = default;

Exchange Http::post(Request request) {
  auto shared = std::make_shared<const Request>(std::move(request));
  Job job{.request = shared};
  Exchange exchange{job.promise.get_future(), std::move(shared)};
  loop_->add(std::move(job));
  return exchange;
}

}  // namespace semcep::kb::endpoint
