// SELECT queries to one endpoint: what each reply means, and what to do when there is none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kb/endpoint/http.h"
#include "kb/endpoint/results.h"
#include "kb/source.h"

namespace semcep::kb::endpoint {

struct QueryText {
  std::string text;
  std::vector<std::string> columns;
  bool is_in_order = false;  // its triples are best joined as they are written
};

struct Answer {
  enum class Extent : std::uint8_t {
    kWhole,
    kCapped,   // at the server's limit on rows, so there may be more
    kTooMuch,  // for the server or for us; there are no rows
  };
  Extent extent = Extent::kWhole;
  std::string reason;  // unless whole
  Results results;
};

// A query under way.
struct Call {
  std::vector<std::string> columns;
  Exchange exchange;
};

// Any thread may use it. Only the transfers happen in the background: the caller reads, retries and waits.
class Client {
 public:
  Client(const std::string& url, SourceContext& context);

  [[nodiscard]] Call send(QueryText query);
  // Retries, and then fails or waits as KnowledgeOptions::on_error says. A query that `can_shrink` is not
  // repeated if it takes too long for a server that is up.
  Answer receive(Call call, bool can_shrink = false);
  // One attempt with little patience. Empty if it fails in any way.
  std::optional<model::Table> try_once(const QueryText& query);
  // Empty if the endpoint does not answer.
  std::optional<bool> has_triples();

  [[nodiscard]] const std::string& name() const { return lane_->address.shown; }
  [[nodiscard]] SourceContext& context() const { return context_; }
  // Whether `value` is a blank node from one of this endpoint's replies.
  [[nodiscard]] bool is_own_blank(model::Value value) const;

  // Set once the server is seen to round doubles. Their STR keeps more digits.
  std::atomic<bool> rounds_doubles = false;

 private:
  struct Outcome;

  bool is_ready(const Exchange& exchange) const;
  Outcome judge(const Response& response, const std::vector<std::string>& columns);
  Outcome read(const Response& response, const std::vector<std::string>& columns);
  [[nodiscard]] Outcome refusal(const Response& response) const;
  Outcome await(Call& call);
  void endure_outage(const std::string& reason, const std::string& hint = {});
  void note_recovery();

  SourceContext& context_;
  std::shared_ptr<Http> http_;
  std::shared_ptr<Lane> lane_;
  std::string blank_prefix_;
  std::atomic<std::uint64_t> replies_ = 0;
  std::atomic<bool> is_down_ = false;
  std::atomic<bool> is_virtuoso_ = false;
};

}  // namespace semcep::kb::endpoint
