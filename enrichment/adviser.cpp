#include "enrichment/adviser.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "enrichment/statistics.h"
#include "planner/search.h"

namespace semcep::enrichment {
namespace {

constexpr std::size_t kSampleSize = 64;
constexpr std::uint64_t kKeysBetweenSamples = 32'768;
constexpr std::uint64_t kGrowthBetweenPlans = 4;
// The counts weigh as much as this many sampled keys.
constexpr double kWeightOfCounts = 4;
// A plan must promise to save this share before it replaces the one in force.
constexpr double kLeastSaving = 0.1;
// Of an input of unknown length, at least this many more events are expected.
constexpr double kLeastEventsToCome = 10'000;
// Keeps the first few events of a live stream, which are all new, from setting the forecast.
constexpr double kEventsOfDoubt = 64;

}  // namespace

Adviser::Adviser(const planner::Group& group, std::optional<planner::Plan> fixed, const Options& options,
                 const kb::Knowledge& knowledge, Questions& questions, GroupHistory& history)
    : group_(group),
      fixed_(std::move(fixed)),
      options_(options),
      knowledge_(knowledge),
      questions_(questions),
      history_(history),
      recent_(group.key.size()),
      sampled_passes_(group.subgraphs.size()),
      sample_at_(kKeysBetweenSamples) {}

PlanRecord& Adviser::plan_for(const NewKeys& batch) {
  const bool has_choice =
      !fixed_ && options_.strategy != planner::Strategy::kSingle && !group_.subgraphs.empty();
  if (!has_choice && !history_.plans.empty()) return history_.plans.back();
  note(batch);

  const bool adapts = options_.strategy == planner::Strategy::kAuto && !history_.plans.empty();
  const bool lacks_sample = has_choice && new_keys_ >= plan_at_ && sampled_keys_ < kSampleSize;
  if (adapts && new_keys_ >= sample_at_) noticed_ = "a new sample of keys";
  if (adapts && entropy_.has_drifted()) noticed_ = "the entropy of the keys changed";
  if (adapts && selectivity_.has_drifted(history_.plans.back())) noticed_ = "selectivities changed";
  const char* const drift = new_keys_ >= quiet_until_ ? std::exchange(noticed_, nullptr) : nullptr;

  const std::size_t plans = history_.plans.size();
  if (drift != nullptr || (lacks_sample && is_worth_a_sample(batch))) take_sample();
  if (drift != nullptr || lacks_sample || history_.plans.empty() || (adapts && new_keys_ >= plan_at_)) {
    plan(batch, drift != nullptr ? drift : "more keys were seen");
  }
  if (drift != nullptr) {
    patience_ =
        history_.plans.size() > plans ? 0 : std::min(2 * patience_ + kSampleSize, kKeysBetweenSamples);
    quiet_until_ = new_keys_ + patience_;
  }
  return history_.plans.back();
}

void Adviser::note(const NewKeys& batch) {
  new_keys_ += batch.keys.size();
  since_.batches += 1;
  since_.new_keys += static_cast<double>(batch.keys.size());
  since_.met_once += static_cast<double>(batch.met_once);
  const std::size_t stride = std::max<std::size_t>(1, batch.keys.size() / kSampleSize);
  for (std::size_t key = 0; key < batch.keys.size(); key += stride) {
    if (recent_.size() < kSampleSize) recent_.add_row();
    std::ranges::copy(batch.keys[key], recent_[ring_position_++ % kSampleSize].begin());
  }
}

bool Adviser::is_worth_a_sample(const NewKeys& batch) {
  if (options_.strategy != planner::Strategy::kAuto) return true;
  const planner::Statistics known = statistics(batch);
  const auto keys = static_cast<double>(recent_.size());
  planner::Work sample{.requests = 1, .sent = keys * static_cast<double>(group_.subgraphs.size())};
  for (const planner::Subgraph& subgraph : group_.subgraphs)
    sample.probes += keys * static_cast<double>(subgraph.triples.size());
  const planner::Plan without = planner::choose_plan(group_, known, options_.strategy, options_.max_latency);
  return planner::CostModel(group_, known).estimate(without).cost() > known.prices.of(sample);
}

void Adviser::take_sample() {
  std::vector<std::size_t> all(group_.subgraphs.size());
  std::iota(all.begin(), all.end(), 0);
  for (std::size_t begin = 0; begin < all.size(); begin += planner::kSubgraphsPerRequest) {
    const auto part =
        std::span(all).subspan(begin, std::min(planner::kSubgraphsPerRequest, all.size() - begin));
    const std::vector<std::uint32_t> holding =
        questions_.test(part, planner::Access::kAsk, recent_, history_.planning);
    for (std::size_t bit = 0; bit < part.size(); ++bit) {
      sampled_passes_[part[bit]] =
          std::ranges::count_if(holding, [&](std::uint32_t bits) { return (bits >> bit & 1U) != 0; });
    }
  }
  sampled_keys_ = recent_.size();
  sample_at_ = new_keys_ + kKeysBetweenSamples;
}

planner::Statistics Adviser::statistics(const NewKeys& batch) {
  if (!counts_) counts_ = statistics_of(group_, knowledge_);
  planner::Statistics statistics = *counts_;
  for (std::size_t subgraph = 0; subgraph < group_.subgraphs.size(); ++subgraph) {
    double& selectivity = statistics.subgraphs[subgraph].selectivity;
    selectivity = (static_cast<double>(sampled_passes_[subgraph]) + kWeightOfCounts * selectivity) /
                  (static_cast<double>(sampled_keys_) + kWeightOfCounts);
    if (!options_.knowledge_is_fixed && group_.subgraphs[subgraph].foreign_triples > 0) selectivity = 1;
  }

  const auto seen = static_cast<double>(history_.events + batch.batch_size);
  const std::optional<double> expected = options_.expected_events[group_.stream];
  const double to_come = expected && *expected >= seen / 2 ? std::max(0.0, *expected - seen)
                                                           : std::max(kLeastEventsToCome, 4 * seen);
  double keys_to_come = to_come * since_.met_once /
                        (seen - since_.first_event + (options_.use_cache && !expected ? kEventsOfDoubt : 0));
  if (options_.use_cache) keys_to_come = std::min(keys_to_come, statistics.known_keys);
  // Whatever the forecast, asking is not kept up far beyond the cost of a prefetch.
  statistics.new_keys =
      std::max(static_cast<double>(batch.keys.size()) + keys_to_come, static_cast<double>(new_keys_));
  statistics.events = static_cast<double>(batch.batch_size) + to_come;
  statistics.keys_per_batch = since_.new_keys / since_.batches;
  statistics.may_prefetch = options_.use_cache && !questions_.prefetch_was_refused();
  return statistics;
}

void Adviser::plan(const NewKeys& batch, const char* reason) {
  PlanRecord record{.statistics = statistics(batch), .first_event = history_.events};
  record.plan =
      fixed_ ? *fixed_
             : planner::choose_plan(group_, record.statistics, options_.strategy, options_.max_latency);
  plan_at_ = kGrowthBetweenPlans * new_keys_;
  since_ = {.first_event = static_cast<double>(history_.events + batch.batch_size)};

  if (!history_.plans.empty()) {
    const planner::Plan& in_force = history_.plans.back().plan;
    if (record.plan == in_force) return;
    // A prefetch is paid for, so what it holds costs nothing more.
    const planner::CostModel model(group_, record.statistics);
    const double to_beat = (1 - kLeastSaving) * model.estimate(in_force, planner::Prefetches::kPaid).cost();
    const bool may_stay = options_.strategy == planner::Strategy::kAuto && !questions_.prefetch_was_refused();
    if (may_stay && model.estimate(record.plan).cost() > to_beat) return;
    record.reason = reason;
  }
  record.steps.resize(record.plan.steps.size());
  record.blocks.resize(record.plan.blocks.size());
  history_.plans.push_back(std::move(record));
  selectivity_ = {};
}

}  // namespace semcep::enrichment
