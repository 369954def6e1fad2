#pragma once

#include <cstdint>
#include <vector>

namespace semcep::planner {

enum class Access : std::uint8_t {
  kFetch,     // get each key's values, and test them here
  kAsk,       // send the keys with the constants and filters, and get those that pass
  kPrefetch,  // get all keys that pass, once
};

struct PlanStep {
  std::vector<std::size_t> subgraphs;
  Access access = Access::kAsk;

  friend bool operator==(const PlanStep&, const PlanStep&) = default;
};

// How the blocks of one Group are answered for a new key. The key goes through the steps for as long as some
// block can still hold, and each such block then decides. Subgraphs need not all be used.
struct Plan {
  std::vector<PlanStep> steps;
  std::vector<Access> blocks;  // kAsk or kPrefetch

  friend bool operator==(const Plan&, const Plan&) = default;
};

enum class Strategy : std::uint8_t { kAuto, kSingle, kTwoStep, kMulti };

// A step with more subgraphs than this takes several requests.
inline constexpr std::size_t kSubgraphsPerRequest = 16;

}  // namespace semcep::planner
