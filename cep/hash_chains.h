#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace semcep::cep {

// Short-lived items by a hash. They lie in one array in the order of their coming, each linked to the one
// before it in its slot, so that adding allocates nothing and a miss is one read.
// Whoever finds something here still compares it, since different keys may have one hash.
template <typename T>
class HashChains {
 public:
  HashChains() { relink(0); }

  void insert(std::uint64_t hash, T item) {
    if (entries_.size() > mask_ / 2) relink(entries_.size());
    const auto number = static_cast<std::uint32_t>(entries_.size());
    entries_.emplace_back(hash, std::exchange(latest_[hash & mask_], number), std::move(item));
  }

  // Drops the items under `hash` for which `is_spent` says so. It must not insert.
  void visit(std::uint64_t hash, const auto& is_spent) {
    for (std::uint32_t* link = &latest_[hash & mask_]; *link != kNone;) {
      Entry& entry = entries_[*link];
      if (entry.hash == hash && is_spent(entry.item)) {
        *link = std::exchange(entry.earlier, kDropped);
        entry.item = {};
      } else {
        link = &entry.earlier;
      }
    }
  }

  // The same for all items; it also wins back the room of those dropped. Returns how many remain.
  std::size_t sweep(const auto& is_spent) {
    const std::size_t before = entries_.size();
    if (before == 0) return 0;
    std::erase_if(entries_,
                  [&](const Entry& entry) { return entry.earlier == kDropped || is_spent(entry.item); });
    relink(before);
    return entries_.size();
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};
  static constexpr std::uint32_t kDropped = kNone - 1;

  struct Entry {
    Entry(std::uint64_t of_item, std::uint32_t before, T&& held)
        : hash(of_item), earlier(before), item(std::move(held)) {}

    std::uint64_t hash;
    std::uint32_t earlier;
    T item;
  };

  [[gnu::noinline]] void relink(std::size_t expected) {
    latest_.assign(std::bit_ceil(4 * expected + 8), kNone);
    mask_ = latest_.size() - 1;
    for (std::uint32_t number = 0; number < entries_.size(); ++number) {
      Entry& entry = entries_[number];
      if (entry.earlier != kDropped) entry.earlier = std::exchange(latest_[entry.hash & mask_], number);
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> latest_;  // by slot
  std::size_t mask_ = 0;
};

}  // namespace semcep::cep
