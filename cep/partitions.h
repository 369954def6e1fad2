#pragma once

#include <algorithm>
#include <span>

#include <boost/unordered/unordered_flat_set.hpp>

#include "cep/graph.h"
#include "model/term_table.h"

namespace semcep::cep {

// Whether each value is the other's same term, or `=` to it.
bool are_equal(std::span<const model::Value> left, std::span<const model::Value> right,
               const model::TermTable& terms);

// The partitions of a statement, by the values of their PARTITION BY attributes.
class Partitions {
 public:
  Partitions(Pool<Partition>& pool, const model::TermTable& terms);

  // That of an event. Null if a value is unbound, or if it does not exist and `adds` is false.
  Partition* find(const Arrivals& arrivals, std::size_t row, bool adds) {
    return arrivals.key.empty() ? whole_.get() : find_keyed(arrivals, row, adds);
  }

  Partition* find_or_add(std::span<const model::Value> key) {
    return key.empty() ? whole_.get() : find(key, true);
  }

  [[nodiscard]] std::size_t size() const { return partitions_.size(); }
  // Drops those of which no event is held.
  void sweep();

 private:
  struct Probe {
    std::span<const model::Value> key;
    std::uint64_t hash = 0;
  };
  struct Hash {
    using is_transparent = void;
    using is_avalanching = void;
    std::size_t operator()(const Probe& probe) const { return probe.hash; }
    std::size_t operator()(const Ref<Partition>& partition) const { return partition->hash; }
  };
  struct Equal {
    using is_transparent = void;
    const model::TermTable* terms = nullptr;
    bool operator()(const Probe& probe, const Ref<Partition>& partition) const {
      return std::ranges::equal(probe.key, partition->key) || are_equal(probe.key, partition->key, *terms);
    }
    bool operator()(const Ref<Partition>& left, const Ref<Partition>& right) const { return left == right; }
  };

  Partition* find_keyed(const Arrivals& arrivals, std::size_t row, bool adds);
  Partition* find(std::span<const model::Value> key, bool adds);

  Pool<Partition>& pool_;
  const model::TermTable& terms_;
  Ref<Partition> whole_;  // of a statement without PARTITION BY
  boost::unordered_flat_set<Ref<Partition>, Hash, Equal> partitions_;
  std::vector<model::Value> key_;
};

}  // namespace semcep::cep
