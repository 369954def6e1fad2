// Between the checkpoint of a shard with a key, and one for each of its key groups.
#pragma once

#include <span>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
#include "engine/shard/layout.h"

namespace semcep::engine::shard {

struct KeyGroups {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t of = 1;
};

// A checkpoint for each of `groups`, with the clock and its share of the streams and statements.
std::vector<Checkpoint> split_by_key_group(const Checkpoint& whole, const Job& job, const Branch& branch,
                                           KeyGroups groups);

// Its clock is the earliest of theirs.
Checkpoint join_key_groups(std::span<const Checkpoint> groups);

}  // namespace semcep::engine::shard
