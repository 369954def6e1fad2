#include "enrichment/group_enricher.h"

#include "enrichment/run_plan.h"

namespace semcep::enrichment {
namespace {

constexpr std::size_t kKeysWatchedInBatch = 256;
constexpr std::size_t kFewBlocks = 4;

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
  std::vector<std::size_t> all;
  for (const planner::Block& block : group.blocks) {
    routes_.push_back({tests_.emplace_back(tests, block.tests).gate()});
    all.insert(all.end(), block.tests.begin(), block.tests.end());
  }
  all_tests_ = {tests, all};
}

void GroupEnricher::enrich(Columns columns, std::size_t rows,
                           const std::function<void(Selection&)>& keep_wanted,
                           std::vector<Selection>& selections) {
  look_up(columns, rows);
  if (!missing_.empty()) keep_wanted(missing_);
  if (!missing_.empty()) learn_missing(columns, rows);

  if (routes_.size() <= kFewBlocks) {
    for (std::uint32_t block = 0; block < routes_.size(); ++block) pick_events_of(block);
  } else {
    deal_events(columns);
  }
  for (std::size_t block = 0; block < routes_.size(); ++block) {
    Route& route = routes_[block];
    if (route.count == 0) continue;
    tests_[block].distribute(columns, std::span(route.events).first(route.count), selections);
    history_.detected_events += group_.blocks[block].users.size() * std::exchange(route.count, 0);
  }
  history_.events += rows;
}

// Lists the events for which the block holds, without a branch. Call it for each block in turn.
void GroupEnricher::pick_events_of(std::uint32_t block) {
  Route& route = routes_[block];
  if (route.events.size() < found_count_) route.events.resize(found_count_);
  const bool has_outputs = !group_.blocks[block].lookup.outputs.empty();
  Selected* end = route.events.data();
  for (Found& found : std::span(found_).first(found_count_)) {
    const bool holds = found.next->block == block;
    *end = {found.row, has_outputs ? &found.next->solutions : nullptr};
    end += holds ? 1 : 0;
    found.next += static_cast<int>(holds) & static_cast<int>(found.next + 1 != found.end);
  }
  route.count = end - route.events.data();
}

void GroupEnricher::deal_events(Columns columns) {
  for (const Found& found : std::span(found_).first(found_count_)) {
    if (!all_tests_.gate().admits(columns, found.row)) continue;
    for (const HeldBlock& held : std::span(found.next, found.end)) {
      Route& route = routes_[held.block];
      if (!route.gate.admits(columns, found.row)) continue;
      if (route.count == route.events.size()) route.events.resize(2 * route.count + 16);
      route.events[route.count++] = {found.row, held.solutions ? &held.solutions : nullptr};
    }
  }
}

std::span<const model::Value> GroupEnricher::key_at(Columns columns, std::size_t row) {
  for (std::size_t part = 0; part < key_.size(); ++part) key_[part] = columns[group_.key[part]][row];
  return key_;
}

void GroupEnricher::look_up(Columns columns, std::size_t rows) {
  if (found_.size() < rows) found_.resize(rows);
  found_count_ = 0;
  missing_.clear();
  if (key_.size() == 1) {
    for (const KeyCache::Hit& hit :
         cache_.find_each(columns[group_.key.front()].first(rows), hits_, missing_))
      found_[found_count_++] = Found::of(hit.row, cache_.verdict_of(hit));
    return;
  }
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (const Verdict* verdict = cache_.find(key_at(columns, row)); verdict == nullptr) {
      missing_.push_back({row});
    } else if (!verdict->empty()) {
      found_[found_count_++] = Found::of(row, *verdict);
    }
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
  const auto already_found = static_cast<std::ptrdiff_t>(found_count_);
  for (std::size_t at = 0; at < missing_.size(); ++at) {
    if (!verdicts[numbers[at]].empty())
      found_[found_count_++] = Found::of(missing_[at].row, verdicts[numbers[at]]);
  }
  std::ranges::inplace_merge(found_.data(), found_.data() + already_found, found_.data() + found_count_, {},
                             &Found::row);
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
