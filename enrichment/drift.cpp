#include "enrichment/drift.h"

#include <algorithm>
#include <cmath>

namespace semcep::enrichment {
namespace {

constexpr std::uint64_t kKeysInWindow = 256;
constexpr double kStandardErrors = 4;
constexpr double kBitsOfDrift = 1;

// The two-proportion z-test, for a change of a quarter or more.
bool differ(const planner::Work& one, const planner::Work& other) {
  if (one.keys == 0 || other.keys == 0) return false;
  const double pooled = (one.passed + other.passed) / (one.keys + other.keys);
  const double error = std::sqrt(pooled * (1 - pooled) * (1 / one.keys + 1 / other.keys));
  return std::abs(one.passed / one.keys - other.passed / other.keys) >
         std::max(kStandardErrors * error, pooled / 4);
}

}  // namespace

bool SelectivityWatch::has_drifted(const PlanRecord& record) {
  if (record.new_keys < window_start_ + kKeysInWindow) return false;
  window_start_ = record.new_keys;
  std::vector<planner::Work> totals = record.steps;
  totals.insert(totals.end(), record.blocks.begin(), record.blocks.end());
  at_start_.resize(totals.size());
  previous_.resize(totals.size());

  bool drifted = false;
  for (std::size_t part = 0; part < totals.size(); ++part) {
    const planner::Work window{.keys = totals[part].keys - at_start_[part].keys,
                               .passed = totals[part].passed - at_start_[part].passed};
    drifted |= differ(std::exchange(previous_[part], window), window);
  }
  at_start_ = std::move(totals);
  return drifted;
}

void EntropyWatch::add(std::uint64_t key_hash) {
  if (hashes_.size() < kKeysInWindow) hashes_.push_back(key_hash);
}

bool EntropyWatch::has_drifted() {
  if (hashes_.size() < kKeysInWindow) return false;
  std::ranges::sort(hashes_);
  double entropy = 0;
  for (auto begin = hashes_.begin(); begin != hashes_.end();) {
    const auto end = std::upper_bound(begin, hashes_.end(), *begin);
    const double share = static_cast<double>(end - begin) / kKeysInWindow;
    entropy -= share * std::log2(share);
    begin = end;
  }
  hashes_.clear();
  const std::optional<double> previous = std::exchange(previous_, entropy);
  return previous && std::abs(*previous - entropy) > kBitsOfDrift;
}

}  // namespace semcep::enrichment
