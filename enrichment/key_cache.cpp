#include "enrichment/key_cache.h"

namespace semcep::enrichment {
namespace {

using model::Value;

// A cached value also keeps its term from being reclaimed.
constexpr std::size_t kBytesOfTerm = 112;
// A column that another core has filled is not in this one's cache.
constexpr std::size_t kKeysAhead = 128;

std::size_t memory_of(const Verdict& verdict) {
  std::size_t bytes = verdict.empty() ? 0 : sizeof(Verdict) + verdict.capacity() * sizeof(HeldBlock);
  for (const HeldBlock& held : verdict) {
    if (held.solutions) bytes += held.solutions->memory() + held.solutions->cells().size() * kBytesOfTerm / 2;
  }
  return bytes;
}

Value with_id(std::size_t id) {
  return Value::interned(model::Kind::kString, static_cast<model::TermId>(id));
}

}  // namespace

KeyCache::Entry KeyCache::use(std::span<const Value> key) {
  if (key.size() == 1 && key.front().is_interned())
    return key.front().id() < by_id_.size() ? use(by_id_[key.front().id()]) : kUnknown;
  const std::optional<std::uint32_t> number = index_.find(key);
  return number ? use(by_index_[*number]) : kUnknown;
}

const Verdict* KeyCache::find(std::span<const Value> key) {
  const Entry entry = use(key);
  return entry == kUnknown ? nullptr : &verdicts_[entry];
}

std::span<const KeyCache::Hit> KeyCache::find_each(std::span<const Value> keys, std::vector<Hit>& room,
                                                   Selection& missing) {
  if (room.size() < keys.size()) room.resize(keys.size());
  const std::span<Entry> by_id = by_id_;
  Hit* end = room.data();
  for (std::uint32_t row = 0; row < keys.size(); ++row) {
    const Value& key = keys[row];
    __builtin_prefetch(keys.data() + std::min<std::size_t>(row + kKeysAhead, keys.size()));
    const Entry entry = key.is_interned() && key.id() < by_id.size() ? use(by_id[key.id()]) : use({&key, 1});
    if (entry == kUnknown) [[unlikely]]
      missing.push_back({row});
    *end = {row, entry};
    end += entry >= kFirstVerdict ? 1 : 0;
  }
  return {room.data(), end};
}

void KeyCache::add(std::span<const Value> key, Verdict verdict) {
  if (key.size() == 1 && key.front().is_interned()) {
    const std::size_t id = key.front().id();
    if (id >= by_id_.size()) by_id_.resize(2 * id + 1);
    store(by_id_[id], std::move(verdict));
  } else {
    index_.find_or_add(key);
    store(by_index_.emplace_back(), std::move(verdict));
  }
}

void KeyCache::store(Entry& entry, Verdict verdict) {
  memory_ += sizeof(Entry) + index_.keys().width() * kBytesOfTerm + memory_of(verdict);
  entry = verdict.empty() ? kNothingHolds : static_cast<Entry>(verdicts_.size());
  if (!verdict.empty()) verdicts_.push_back(std::move(verdict));
}

void KeyCache::evict() {
  KeyCache kept(index_.keys().width());
  const auto keep_if_used = [&](std::span<const Value> key, Entry entry) {
    if ((entry & kUsed) != 0) kept.add(key, std::exchange(verdicts_[entry & ~kUsed], {}));
  };
  for (std::size_t id = 0; id < by_id_.size(); ++id) keep_if_used(std::array{with_id(id)}, by_id_[id]);
  for (std::size_t number = 0; number < by_index_.size(); ++number)
    keep_if_used(index_.keys()[number], by_index_[number]);
  *this = std::move(kept);
}

void KeyCache::mark(model::LiveTerms& live) const {
  for (std::size_t id = 0; id < by_id_.size(); ++id) {
    if (by_id_[id] != kUnknown) live.keep(with_id(id));
  }
  live.keep(index_.keys().cells());
  for (const Verdict& verdict : verdicts_) {
    for (const HeldBlock& held : verdict) live.keep(model::rows_of(held.solutions).cells());
  }
}

}  // namespace semcep::enrichment
