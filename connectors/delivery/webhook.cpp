#include <fmt/core.h>
#include <xxhash.h>

#include "connectors/delivery/outbox.h"
#include "connectors/network/transfer.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLargestBatch = 10'000;
constexpr std::size_t kFullBody = std::size_t{512} << 10;

class Webhook {
 public:
  explicit Webhook(UrlOptions& options)
      : peer_(Peer::web(options)),
        batch_(options.number("batch", kLargestBatch, 0)),
        timeout_(options.seconds("timeout", 1s, 30s)) {
    options.refuse_others();
  }

  void operator()(Outbox& outbox) {
    HttpClient http(peer_, outbox.connection());
    while (true) {
      const Request request = gather(outbox);
      if (request.count == 0) {
        outbox.connection().wait({}, 1h);
        continue;
      }
      unanswered_ = request.count;
      http.post({batch_ == 0 ? "Content-Type: application/json" : "Content-Type: application/x-ndjson",
                 "Idempotency-Key: " + request.key},
                request.body, timeout_);
      while (!http.advance()) continue;
      if (http.status() / 100 != 2)
        fail_by_status(http.status(), http.retry_after(), " to the match " + request.first_id);
      unanswered_ = 0;
      outbox.connection().established();
      outbox.settle(request.count);
    }
  }

 private:
  struct Request {
    std::size_t count = 0;
    std::string body;
    std::string first_id;
    std::string key;
  };

  // A batch is what has gathered during the last request. One that is tried again stays as it was.
  [[nodiscard]] Request gather(Outbox& outbox) const {
    const std::size_t most = unanswered_ > 0 ? unanswered_ : std::max<std::size_t>(batch_, 1);
    Request request;
    while (request.count < most && request.body.size() < kFullBody) {
      const Outbox::Parcel* parcel = outbox.next();
      if (parcel == nullptr) break;
      if (request.count++ == 0) request.first_id = parcel->id;
      request.body += parcel->json;
      if (batch_ > 0) request.body += '\n';
    }
    request.key = request.first_id;
    if (request.count > 1)
      request.key += fmt::format("-{:016x}", XXH3_64bits(request.body.data(), request.body.size()));
    return request;
  }

  Peer peer_;
  std::size_t batch_;  // 0 for single objects
  std::chrono::seconds timeout_;
  std::size_t unanswered_ = 0;
};

}  // namespace

std::unique_ptr<Outlet> open_webhook(const Url& url, const OutletOptions& options) {
  UrlOptions given(url);
  return std::make_unique<Outbox>(url, options, Webhook(given));
}

}  // namespace semcep::connectors
