// How a program is spread over a cluster.
#pragma once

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
  std::vector<Feed> feeds;  // the input streams that it reads
};

// No two have the same key.
std::vector<Branch> branches_of(const Job& job);

}  // namespace semcep::engine::shard
