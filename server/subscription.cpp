#include "server/subscription.h"

#include <limits>

#include "model/lexical.h"

namespace semcep::server {
namespace {

using engine::Json;
using engine::service::MatchRing;

// Half of the connections, so that other requests always find one.
constexpr std::size_t kMostSubscribers = 256;
constexpr std::chrono::milliseconds kGlance(500);
// Proxies close a connection that says nothing.
constexpr int kGlancesBetweenComments = 30;

std::string gap(std::optional<std::uint64_t> missed) {
  return "event: gap\ndata: " + Json::object({{"missed", missed}}).text + "\n\n";
}

std::uint64_t recent_of(const Request& request) {
  const auto given = request.query.find("recent");
  const std::int64_t recent =
      given == request.query.end() ? 0 : model::parse_integer(given->second).value_or(-1);
  if (recent < 0) throw HttpError(400, "'recent' is a number of matches");
  return recent;
}

// One of the kMostSubscribers.
class Seat {
 public:
  explicit Seat(Subscribers& subscribers) : subscribers_(subscribers) {
    if (++subscribers_.connected <= kMostSubscribers) return;
    --subscribers_.connected;
    throw HttpError(
        429, "the service has " + model::counted(kMostSubscribers, "subscriber") + ", and takes no more");
  }
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;
  ~Seat() { --subscribers_.connected; }

 private:
  Subscribers& subscribers_;
};

class Subscription {
 public:
  Subscription(const Request& request, std::shared_ptr<const engine::service::Deployment> program,
               Subscribers& subscribers)
      : program_(std::move(program)),
        subscribers_(subscribers),
        place_(ring().before_last(recent_of(request))) {
    if (const std::string last = request.header("last-event-id"); !last.empty()) {
      const std::optional<MatchRing::Place> next = ring().after(last);
      place_ = next.value_or(ring().before_last(std::numeric_limits<std::uint64_t>::max()));
      if (!next) opening_ += gap(std::nullopt);
    }
  }

  void send(const Outflow& out) {
    if (!out.write(opening_)) return;
    for (int silence = 0; out.is_open();) {
      const MatchRing::Portion portion = ring().read(place_, kGlance);
      subscribers_.missed += portion.missed;
      std::string text = portion.missed > 0 ? gap(portion.missed) : "";
      for (const auto& match : portion.matches)
        text.append("id: ").append(match->id).append("\ndata: ").append(match->json).append("\n\n");
      if (text.empty() && ++silence == kGlancesBetweenComments) text = ":\n\n";
      if (!text.empty()) silence = 0;
      if ((!text.empty() && !out.write(text)) || portion.is_last) return;
    }
  }

 private:
  [[nodiscard]] const MatchRing& ring() const { return program_->history().matches; }

  std::shared_ptr<const engine::service::Deployment> program_;
  Subscribers& subscribers_;
  MatchRing::Place place_;
  Seat seat_{subscribers_};
  std::string opening_ = "retry: 1000\n\n";
};

}  // namespace

Response subscribe(const Request& request, std::shared_ptr<const engine::service::Deployment> program,
                   Subscribers& subscribers) {
  auto subscription = std::make_shared<Subscription>(request, std::move(program), subscribers);
  return {.type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = std::bind_front(&Subscription::send, std::move(subscription))};
}

Response subscribe(engine::service::Publications& publications, const std::string& stream,
                   std::string_view request, Subscribers& subscribers) {
  const auto seat = std::make_shared<Seat>(subscribers);
  return {.type = engine::federation::kMediaType,
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = [seat, feed = publications.subscribe(stream, request)](const Outflow& out) {
            feed->send([&](std::string_view bytes) { return out.is_open() && out.write(bytes); });
          }};
}

}  // namespace semcep::server
