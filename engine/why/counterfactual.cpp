#include "engine/why/counterfactual.h"

#include <algorithm>
#include <unordered_map>

#include "connectors/output/json_rows.h"
#include "engine/reasoning_stage.h"
#include "patterns/dependencies.h"

namespace semcep::engine::why {
namespace {

using model::Value;

constexpr std::size_t kMostListed = 20;

// Weighs the rows of a reasoner against its twin's, one time after the other.
class Scales {
 public:
  Scales(std::vector<model::ResultSchema> schemas, const model::TermTable& terms, Difference& difference)
      : schemas_(std::move(schemas)),
        json_(schemas_, terms, text_),
        numbers_(schemas_.size()),
        difference_(difference) {}

  // The twin's outputs are numbered after the reasoner's.
  void add(std::size_t schema, const model::ResultRow& row) {
    if (row.time != time_) settle();
    time_ = row.time;
    const std::size_t output = schema % schemas_.size();
    const std::uint64_t key = key_of(output, row.cells);
    const auto surplus = surplus_[key] += schema == output ? 1 : -1;
    if (surplus == 0) surplus_.erase(key);
    if (schema != output) return;
    const std::uint64_t number = numbers_[output]++;
    if (difference_.first.size() == kMostListed) return;
    json_.write(output, row);
    candidates_.push_back({key, {output, number, std::string(text_.take())}});
  }

  void settle() {
    for (const auto& [key, surplus] : surplus_)
      (surplus > 0 ? difference_.brought : difference_.prevented) += std::abs(surplus);
    for (auto& [key, row] : candidates_) {
      if (difference_.first.size() < kMostListed && surplus_[key]-- > 0)
        difference_.first.push_back(std::move(row));
    }
    candidates_.clear();
    surplus_ = Surplus();
  }

  [[nodiscard]] bool is_even() const { return surplus_.empty(); }

 private:
  using Surplus = std::unordered_map<std::uint64_t, std::int64_t>;  // by key

  // The order of a graph's triples makes no difference.
  [[nodiscard]] std::uint64_t key_of(std::size_t output, std::span<const Value> cells) const {
    const std::uint64_t seed = Value::integer(static_cast<std::int64_t>(output)).hash();
    if (!schemas_[output].is_graph) return model::hash_of(cells, seed);
    std::uint64_t sum = seed;
    for (cells = cells.subspan(1); !cells.empty(); cells = cells.subspan(3))
      sum += model::hash_of(cells.first(3), seed);
    return sum;
  }

  std::vector<model::ResultSchema> schemas_;
  model::TextBuffer text_;
  connectors::JsonRows json_;
  std::vector<std::uint64_t> numbers_;  // by output
  Difference& difference_;

  model::Time time_ = model::kDawn;
  Surplus surplus_;
  std::vector<std::pair<std::uint64_t, Difference::Row>> candidates_;
};

}  // namespace

Difference difference_of(std::size_t reasoner, const Trace& trace, Runner& runner) {
  std::vector<model::ResultSchema> schemas;
  for (const std::size_t producer : patterns::producers_of(runner.job.program, reasoner))
    schemas.push_back(runner.job.program.producers[producer].result);
  Difference difference;
  Scales scales(std::move(schemas), runner.job.terms, difference);
  const std::size_t twin = runner.job.program.reasoners.size();
  const auto is_untraced = [&](const reasoning::Arrival& arrival, const model::EventBatch& batch) {
    return !trace.has(arrival.stream, batch, arrival.row);
  };
  runner.run_reasoner(
      reasoner, /*with_twin=*/true,
      {.begin =
           [&](Replay& replay) {
             replay.stage_of(twin).attach({.admits = is_untraced});
             replay.stage_of(twin).reasoner().count_rows();
           },
       .take = std::bind_front(&Scales::add, &scales),
       // Keys are made of the ids of terms.
       .after_round =
           [&] {
             if (!scales.is_even()) runner.keep_values();
           },
       .end = [&](Replay& replay) { difference.without = outline_reasoners(runner.job, replay).back(); }});
  scales.settle();
  return difference;
}

}  // namespace semcep::engine::why
