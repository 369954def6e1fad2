// Watches for signs that the statistics behind a plan no longer hold.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "enrichment/history.h"

namespace semcep::enrichment {

// Compares the share of keys that pass each part of a plan with that of the window before.
class SelectivityWatch {
 public:
  bool has_drifted(const PlanRecord& record);

 private:
  std::uint64_t window_start_ = 0;
  std::vector<planner::Work> at_start_;
  std::vector<planner::Work> previous_;
};

// Compares the entropy of the events' keys with that of the window before.
class EntropyWatch {
 public:
  void add(std::uint64_t key_hash);
  bool has_drifted();

 private:
  std::vector<std::uint64_t> hashes_;
  std::optional<double> previous_;
};

}  // namespace semcep::enrichment
