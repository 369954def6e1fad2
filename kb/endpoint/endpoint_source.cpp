#include <algorithm>
#include <numeric>
#include <utility>

#include "kb/endpoint/pushdown.h"
#include "kb/endpoint/remote_dataset.h"
#include "kb/source.h"
#include "model/byte_reader.h"

namespace semcep::kb {
namespace endpoint {
namespace {

constexpr std::chrono::seconds kBetweenFailedRefreshes{10};

// How many solutions of its pattern are enough for a query, if any will do.
std::optional<std::uint64_t> solutions_needed(const sparql::Query& query) {
  constexpr std::uint64_t kLargest = 1'000'000'000;
  const sparql::Select& select = query.select;
  if (select.where.op != sparql::Pattern::Op::kBgp || select.grouped || select.values || select.distinct ||
      !select.having.empty() || !select.order_by.empty())
    return std::nullopt;
  const std::uint64_t limit = select.limit.value_or(query.form == sparql::Query::Form::kAsk ? 1 : kLargest);
  if (limit >= kLargest || select.offset >= kLargest) return std::nullopt;
  return std::max<std::uint64_t>(1, select.offset + limit);  // to Virtuoso, 0 is no limit
}

class EndpointSource final : public Source {
 public:
  EndpointSource(const std::string& url, std::optional<model::Duration> period, SourceContext& context)
      : client_(url, context), period_(period) {
    renew();
  }

  [[nodiscard]] std::shared_ptr<const sparql::Dataset> dataset() const override { return dataset_; }
  [[nodiscard]] bool is_remote() const override { return true; }

  [[nodiscard]] bool is_empty() override {
    try {
      return !client_.has_triples().value_or(true);
    } catch (const model::Stopped&) {
      return false;  // the run is about to notice too
    }
  }

  void refresh() override {
    if (!period_) return;
    const std::chrono::nanoseconds period(*period_);
    if (Clock::now() - checked_ <
        (is_stale_ ? std::min<Clock::duration>(period, kBetweenFailedRefreshes) : period))
      return;
    const SourceContext& context = client_.context();
    if (context.options.on_error != OnError::kStale || client_.has_triples().has_value()) return renew();
    checked_ = Clock::now();
    if (!std::exchange(is_stale_, true))
      context.notify("the endpoint " + client_.name() + " is not answering; its earlier answers stay in use");
  }

  // The requests leave now. Their replies are read by whoever asks the future for its value.
  std::future<std::vector<model::Table>> ask(const sparql::Lookup& lookup, const model::Table& keys,
                                             const sparql::Dataset& whole) override {
    auto pushdown = std::make_unique<Pushdown>(client_, lookup.pattern, lookup.inputs, keys, lookup.outputs);
    return std::async(std::launch::deferred, [this, &lookup, &whole, keys, pushdown = std::move(pushdown)] {
      const sparql::Lookup rest{pushdown->finish(), lookup.width, lookup.inputs, lookup.outputs};
      return sparql::evaluate(rest, keys, whole, client_.context().terms);
    });
  }

  sparql::Query prepared(sparql::Query query) override {
    if (!query.from.empty() || !query.from_named.empty()) return query;
    std::vector<sparql::Slot> all(query.variables.size());  // so that no two solutions become one
    std::iota(all.begin(), all.end(), 0);
    query.select.where =
        Pushdown(client_, query.select.where, {}, model::kEmptySolution, all, solutions_needed(query))
            .finish();
    return query;
  }

 private:
  // An endpoint cannot say whether it has changed, so each refresh is a new version.
  void renew() {
    dataset_ = std::make_shared<RemoteDataset>(client_, estimates_);
    checked_ = Clock::now();
    is_stale_ = false;
  }

  Client client_;
  Estimates estimates_{client_};
  std::optional<model::Duration> period_;
  std::shared_ptr<const RemoteDataset> dataset_;
  Clock::time_point checked_;
  bool is_stale_ = false;
};

}  // namespace
}  // namespace endpoint

std::unique_ptr<Source> open_endpoint(const std::string& url, std::optional<model::Duration> period,
                                      SourceContext& context) {
  return std::make_unique<endpoint::EndpointSource>(url, period, context);
}

}  // namespace semcep::kb
