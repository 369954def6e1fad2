#pragma once

#include <cstdint>

#include <boost/unordered/unordered_flat_map.hpp>

namespace semcep::cep {

struct AlreadyHashed {
  using is_avalanching = void;
  std::size_t operator()(std::uint64_t hash) const { return hash; }
};

// Whoever finds something here still compares it, since different keys may have one hash.
template <typename T>
using ByHash = boost::unordered_flat_map<std::uint64_t, T, AlreadyHashed>;

// A sweep visits every slot, so a table that was large once must not stay so.
void shrink_if_sparse(auto& table) {
  if (table.bucket_count() > 256 && table.size() < table.bucket_count() / 32)
    table.rehash(4 * table.size() + 64);
}

// Removes the entries for which `is_spent` says so; it may change the others.
template <typename T>
void sweep_entries(ByHash<T>& map, auto is_spent) {
  for (auto entry = map.begin(); entry != map.end();) {
    const auto current = entry++;
    if (is_spent(current->second)) map.erase(current);
  }
  shrink_if_sparse(map);
}

}  // namespace semcep::cep
