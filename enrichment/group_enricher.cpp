#include "enrichment/group_enricher.h"

#include "enrichment/run_plan.h"

namespace semcep::enrichment {
namespace {

constexpr std::size_t kKeysWatchedInBatch = 256;

}  // namespace

GroupEnricher::GroupEnricher(const planner::Group& group, const std::vector<planner::Test>& tests,
                             std::optional<planner::Plan> fixed, const Options& options,
                             kb::Knowledge& knowledge, model::TermTable& terms)
    : group_(group),
      options_(options),
      cache_(group.key.size()),
      questions_(group, knowledge, terms),
      adviser_(group, std::move(fixed), options, knowledge, questions_, history_),
      new_keys_(group.key.size()),
      key_(group.key.size()) {
  for (const planner::Block& block : group.blocks)
    routes_.push_back({{tests, block.tests}, block.users.size()});
}

void GroupEnricher::enrich(Columns columns, std::size_t rows,
                           const std::function<void(Selection&)>& keep_wanted,
                           std::vector<Selection>& selections) {
  look_up(columns, rows);
  if (!missing_.empty()) keep_wanted(missing_);
  if (!missing_.empty()) learn_missing(columns, rows);

  for (const Found& found : found_) {
    for (const HeldBlock& held : found.blocks) {
      const Route& route = routes_[held.block];
      const Selected event{found.row, held.solutions ? &held.solutions : nullptr};
      route.tests.for_each_candidate(columns, found.row,
                                     [&](std::size_t test) { selections[test].push_back(event); });
      history_.detected_events += route.users;
    }
  }
  history_.events += rows;
}

std::span<const model::Value> GroupEnricher::key_at(Columns columns, std::size_t row) {
  for (std::size_t part = 0; part < key_.size(); ++part) key_[part] = columns[group_.key[part]][row];
  return key_;
}

void GroupEnricher::look_up(Columns columns, std::size_t rows) {
  found_.clear();
  missing_.clear();
  const auto sort_out = [this](std::uint32_t row, const Verdict* verdict) {
    if (verdict == nullptr) {
      missing_.push_back({row});
    } else if (!verdict->empty()) {
      found_.push_back({row, *verdict});
    }
  };
  if (key_.size() == 1) {
    const std::span<const model::Value> keys = columns[group_.key.front()];
    for (std::uint32_t row = 0; row < rows; ++row) sort_out(row, cache_.find(keys[row]));
  } else {
    for (std::uint32_t row = 0; row < rows; ++row) sort_out(row, cache_.find(key_at(columns, row)));
  }
}

void GroupEnricher::learn_missing(Columns columns, std::size_t rows) {
  new_keys_.clear();
  std::vector<std::uint32_t> numbers;
  std::vector<std::uint32_t> events;
  for (const Selected& missing : missing_) {
    numbers.push_back(new_keys_.find_or_add(key_at(columns, missing.row)));
    events.resize(new_keys_.keys().size());
    ++events[numbers.back()];
  }
  for (std::size_t row = 0; row < rows; row += std::max<std::size_t>(1, rows / kKeysWatchedInBatch)) {
    adviser_.watch(model::hash_of(key_at(columns, row)));
  }

  const model::Table& keys = new_keys_.keys();
  PlanRecord& record =
      adviser_.plan_for({keys, static_cast<std::size_t>(std::ranges::count(events, 1U)), rows});
  std::vector<Verdict> verdicts = run_plan(group_, keys, questions_, record, options_.knowledge_is_fixed);

  // Moving a verdict into the cache leaves its blocks where they are.
  const auto already_found = static_cast<std::ptrdiff_t>(found_.size());
  for (std::size_t at = 0; at < missing_.size(); ++at) {
    if (!verdicts[numbers[at]].empty()) found_.push_back({missing_[at].row, verdicts[numbers[at]]});
  }
  std::ranges::inplace_merge(found_, found_.begin() + already_found, {}, &Found::row);
  for (std::size_t key = 0; key < keys.size(); ++key) cache_.add(keys[key], std::move(verdicts[key]));
}

void GroupEnricher::knowledge_changed() {
  cache_.clear();
  questions_.forget();
  adviser_.knowledge_changed();
}

void GroupEnricher::mark(model::LiveTerms& live) const {
  cache_.mark(live);
  questions_.mark(live);
  adviser_.mark(live);
}

}  // namespace semcep::enrichment
