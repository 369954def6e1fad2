// How a program is spread over a cluster.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/job.h"

namespace semcep::engine::shard {

// Statements that share one shuffle. A job that emits just these has this as its only branch.
struct Branch {
  std::vector<std::string> emit;
  std::vector<std::string> key;  // attributes, sorted; none if it runs in one task
  std::string obstacle;          // why it runs in one task
  struct Feed {
    std::size_t stream = 0;
    std::vector<std::size_t> key;                   // columns
    std::optional<std::vector<std::size_t>> tests;  // only events that pass one are shuffled; none: all are
  };
  // The input streams that it reads. Give it the events of the others too, as they move the clock.
  std::vector<Feed> feeds;
  bool needs_every_event = false;  // of those others as well: the first event of all starts its time
};

// No two have the same key.
std::vector<Branch> branches_of(const Job& job);
// For a job that emits one branch. Throws model::UsageError for any other.
Branch only_branch_of(const Job& job);

// Savepoints depend on this function. Keys that are `=` are in one group, whatever the order of their parts.
std::size_t key_group_of(std::span<const model::Value> key, std::size_t key_groups,
                         const model::TermTable& terms);

}  // namespace semcep::engine::shard
