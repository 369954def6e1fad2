#include "kb/endpoint/client.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "model/byte_reader.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::kb::endpoint {
namespace {

using namespace std::chrono_literals;
using Extent = Answer::Extent;

constexpr int kAttempts = 5;
constexpr std::chrono::milliseconds kFirstBackOff = 100ms;
constexpr std::chrono::milliseconds kLongestBackOff = 5s;
constexpr std::chrono::milliseconds kShortTimeout = 3s;
constexpr std::chrono::seconds kLongestPoliteWait = 60s;  // a longer Retry-After is an outage
constexpr std::size_t kQuotedBytes = 300;

Clock::duration back_off(int failures) {
  return std::min(kLongestBackOff, kFirstBackOff * (1 << std::min(failures - 1, 10)));
}

// Virtuoso answers 500 also to queries that it will never run; their SQL states say so.
bool is_lasting_sql_error(std::string_view body) {
  return body.starts_with("Virtuoso 22") || body.starts_with("Virtuoso 37") ||
         body.starts_with("Virtuoso 42");
}

std::shared_ptr<Http> shared_http(SourceContext& context) {
  if (context.http == nullptr) context.http = std::make_shared<Http>();
  return context.http;
}

}  // namespace

struct Client::Outcome {
  enum class Kind : std::uint8_t {
    kAnswered,
    kRefused,  // asking again will not help
    kDown,     // no query would have been answered
    kFailed,   // the server or the query is at fault
    kSlow,     // likewise
  };
  Kind kind;
  std::string reason;
  std::string hint;
  Answer answer;

  static Outcome too_much(std::string reason) {
    return {.kind = Kind::kAnswered, .answer = {Extent::kTooMuch, std::move(reason)}};
  }
};

Client::Client(const std::string& url, SourceContext& context)
    : context_(context),
      http_(shared_http(context)),
      lane_(new Lane{Address(url)}),
      blank_prefix_(std::string(SourceContext::kTransientPrefix) + context.new_blank_prefix()) {}

bool Client::is_own_blank(model::Value value) const {
  return value.kind() == model::Kind::kBlank && context_.terms.text(value).starts_with(blank_prefix_);
}

Call Client::send(QueryText query) {
  const Address& address = lane_->address;
  // Left to itself, Virtuoso spends tens of milliseconds on ordering nine triples, and may not start at the
  // keys.
  if (query.is_in_order && is_virtuoso_) query.text.insert(0, R"(DEFINE sql:select-option "order" )");
  return {std::move(query.columns), http_->post({lane_, address.form(query.text), address.timeout, {}})};
}

Client::Outcome Client::read(const Response& response, const std::vector<std::string>& columns) {
  if (!response.sql_state.empty() || response.status == 206)
    return Outcome::too_much("it gave up on a query, and sent part of the answer");
  if (response.server.starts_with("Virtuoso")) is_virtuoso_ = true;
  Answer answer;
  try {
    answer.results = read_results(
        response.body,
        {columns, fmt::format("{}{}_", blank_prefix_, ++replies_), response.server.starts_with("Virtuoso")},
        context_.terms);
  } catch (const MalformedResults& error) {
    return {Outcome::Kind::kFailed,
            "its reply is not a whole SPARQL result: " + lane_->address.redacted(error.what()),
            "a URL must name a SPARQL endpoint; download a dump to use it"};
  }
  const std::size_t rows = answer.results.rows.size();
  context_.rows += rows;
  if (!response.max_rows.empty() &&
      std::cmp_greater_equal(rows, model::parse_integer(response.max_rows).value_or(0))) {
    answer.extent = Extent::kCapped;
    answer.reason = "it cuts answers at " + model::counted(rows, "row");
  }
  return {.kind = Outcome::Kind::kAnswered, .answer = std::move(answer)};
}

Client::Outcome Client::refusal(const Response& response) const {
  using Kind = Outcome::Kind;
  std::string reason = fmt::format("HTTP status {}", response.status);
  if (response.status == 401 || response.status == 403) {
    return {Kind::kRefused, reason,
            "check SEMCEP_KB_ORIGIN, and SEMCEP_KB_TOKEN or SEMCEP_KB_USER and SEMCEP_KB_PASSWORD"};
  }
  const std::string body = lane_->address.redacted(response.body);
  const std::string_view line = model::trimmed(std::string_view(body).substr(0, body.find('\n')));
  if (!line.empty() && !line.starts_with('<')) reason += ": " + model::printable(line, kQuotedBytes);
  switch (response.status) {
    case 413: return Outcome::too_much(reason);
    case 429:
    case 502:
    case 503: return {Kind::kDown, reason};
    case 408:
    case 504: return {Kind::kSlow, reason};
    case 500: return {is_lasting_sql_error(body) ? Kind::kRefused : Kind::kFailed, reason};
    case 404:
    case 405: return {Kind::kRefused, reason, "is this the URL of a SPARQL endpoint?"};
    default: return {response.status > 505 ? Kind::kFailed : Kind::kRefused, reason};
  }
}

Client::Outcome Client::judge(const Response& response, const std::vector<std::string>& columns) {
  ++context_.requests;
  context_.bytes += response.bytes;
  switch (response.end) {
    case Response::End::kBroken: return {Outcome::Kind::kDown, response.error};
    case Response::End::kRefused: return {Outcome::Kind::kRefused, response.error};
    case Response::End::kTimedOut:
      return {Outcome::Kind::kSlow,
              "the request timed out after " +
                  model::format_duration(lane_->address.timeout.count() * model::kMillisecond),
              "SEMCEP_KB_TIMEOUT sets the limit"};
    case Response::End::kTooLarge:
      return Outcome::too_much(fmt::format("a reply is larger than {} MiB", kMaxReplyBytes >> 20));
    default: return response.status / 100 == 2 ? read(response, columns) : refusal(response);
  }
}

// Waits a moment.
bool Client::is_ready(const Exchange& exchange) const {
  if (exchange.response.wait_for(50ms) == std::future_status::ready) return true;
  if (context_.options.stop != nullptr && *context_.options.stop) throw model::Stopped();
  return false;
}

Client::Outcome Client::await(Call& call) {
  while (!is_ready(call.exchange)) {
    const auto held = std::chrono::ceil<std::chrono::seconds>(lane_->held_until.load() - Clock::now());
    if (held > kLongestPoliteWait) endure_outage(fmt::format("it asks for a pause of {}s", held.count()));
  }
  return judge(call.exchange.response.get(), call.columns);
}

void Client::endure_outage(const std::string& reason, const std::string& hint) {
  const KnowledgeOptions& options = context_.options;
  if (options.on_error == OnError::kStop) {
    throw model::DataError(
        fmt::format("the endpoint {} is not answering: {}", name(), reason),
        hint.empty() ? "a run with --kb-on-error wait holds its input until the endpoint is back" : hint);
  }
  if (is_down_.exchange(true)) return;
  if (options.before_waiting) options.before_waiting();
  context_.notify(fmt::format("waiting for the endpoint {}: {}", name(), reason));
}

void Client::note_recovery() {
  if (is_down_.exchange(false)) context_.notify("the endpoint " + name() + " is back");
}

Answer Client::receive(Call call, bool can_shrink) {
  using Kind = Outcome::Kind;
  bool was_up = false;
  int refusals = 0;
  for (int failures = 1;; failures = std::min(failures + 1, 100)) {
    Outcome outcome = await(call);
    if (outcome.kind == Kind::kAnswered) {
      note_recovery();
      return std::move(outcome.answer);
    }
    const bool is_slow = outcome.kind == Kind::kSlow;
    if (is_slow && can_shrink && has_triples().has_value()) return {Extent::kTooMuch, outcome.reason};
    // A server that is starting may not know its paths yet.
    bool is_final = outcome.kind == Kind::kRefused && (!is_down_ || ++refusals >= kAttempts);
    if (is_slow) ++failures;  // each has cost a long wait
    if (failures >= kAttempts && outcome.kind != Kind::kRefused) {
      // The query is to blame if it fails twice while a trivial one is answered.
      const bool is_up = outcome.kind != Kind::kDown && has_triples().has_value();
      is_final = std::exchange(was_up, is_up) && is_up;
      if (!is_up) endure_outage(outcome.reason, outcome.hint);
    }
    if (is_final && is_slow) return {Extent::kTooMuch, outcome.reason};
    if (is_final)
      throw model::DataError(fmt::format("the endpoint {} failed: {}", name(), outcome.reason), outcome.hint);
    Request again = *call.exchange.request;
    again.not_before = Clock::now() + back_off(failures);
    call.exchange = http_->post(std::move(again));
  }
}

std::optional<model::Table> Client::try_once(const QueryText& query) {
  const auto timeout = std::min(kShortTimeout, lane_->address.timeout);
  const Clock::time_point deadline = Clock::now() + 2 * kShortTimeout;  // it may have to queue
  Exchange exchange = http_->post({lane_, lane_->address.form(query.text), timeout, {}});
  while (!is_ready(exchange)) {
    if (std::max(Clock::now(), lane_->held_until.load()) > deadline) return std::nullopt;
  }
  Outcome outcome = judge(exchange.response.get(), query.columns);
  if (outcome.kind != Outcome::Kind::kAnswered || outcome.answer.extent == Extent::kTooMuch)
    return std::nullopt;
  return std::move(outcome.answer.results.rows);
}

std::optional<bool> Client::has_triples() {
  const auto rows = try_once({"SELECT ?p WHERE { ?s ?p ?o } LIMIT 1", {"p"}});
  return rows ? std::optional(!rows->empty()) : std::nullopt;
}

}  // namespace semcep::kb::endpoint
