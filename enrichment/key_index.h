#pragma once

#include <algorithm>
#include <optional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/table.h"

namespace semcep::enrichment {

// Numbers distinct keys from 0, in the order in which they are added.
class KeyIndex {
 public:
  explicit KeyIndex(std::size_t width) : keys_(width) {}

  [[nodiscard]] const model::Table& keys() const { return keys_; }

  [[nodiscard]] std::optional<std::uint32_t> find(std::span<const model::Value> key) const {
    for (std::uint64_t hash = model::hash_of(key);; ++hash) {
      const auto found = numbers_.find(hash);
      if (found == numbers_.end()) return std::nullopt;
      if (std::ranges::equal(keys_[found->second], key)) return found->second;
    }
  }

  std::uint32_t find_or_add(std::span<const model::Value> key) {
    // Of two keys with one hash, the later takes the next.
    for (std::uint64_t hash = model::hash_of(key);; ++hash) {
      const auto [found, is_new] = numbers_.try_emplace(hash, static_cast<std::uint32_t>(keys_.size()));
      if (is_new) keys_.add_row(key);
      if (is_new || std::ranges::equal(keys_[found->second], key)) return found->second;
    }
  }

  void clear() {
    keys_.truncate(0);
    numbers_.clear();
  }

 private:
  model::Table keys_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> numbers_;
};

}  // namespace semcep::enrichment
