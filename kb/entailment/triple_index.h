#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/table.h"

namespace semcep::kb::entailment {

// As a pattern, its unbound places match anything.
using Triple = std::array<model::Value, 3>;
inline constexpr std::size_t kSubject = 0;
inline constexpr std::size_t kPredicate = 1;
inline constexpr std::size_t kObject = 2;

using ValueSet = std::unordered_set<model::Value, model::ValueHash>;
template <typename Mapped>
using ValueMap = std::unordered_map<model::Value, Mapped, model::ValueHash>;

struct TripleHash {
  std::size_t operator()(const Triple& triple) const { return model::hash_of(triple); }
};

inline bool fits(const Triple& triple, const Triple& pattern) {
  for (std::size_t place = 0; place < 3; ++place) {
    if (pattern[place].is_bound() && pattern[place] != triple[place]) return false;
  }
  return true;
}

// A set of triples in memory, in the order of their coming. As few as an event has are just scanned.
class TripleIndex {
 public:
  TripleIndex() { triples_.reserve(kMostToScan); }
  explicit TripleIndex(const model::Table& triples);

  void add(const Triple& triple);
  [[nodiscard]] bool contains(const Triple& triple) const;
  [[nodiscard]] bool mentions(model::Value term) const;
  [[nodiscard]] std::size_t count(const Triple& pattern) const;
  [[nodiscard]] const std::vector<Triple>& triples() const { return triples_; }

  // `visit` must add nothing.
  void match(const Triple& pattern, const auto& visit) const {
    const Numbers* numbers = candidates(pattern);
    const std::size_t size = numbers != nullptr ? numbers->size() : triples_.size();
    for (std::size_t i = 0; i < size; ++i) {
      const Triple& triple = triples_[numbers != nullptr ? (*numbers)[i] : i];
      if (fits(triple, pattern)) visit(triple);
    }
  }

 private:
  static constexpr std::size_t kMostToScan = 30;
  using Numbers = std::vector<std::uint32_t>;
  struct Index {
    std::unordered_set<Triple, TripleHash> all;
    std::array<ValueMap<Numbers>, 3> by_place;
  };

  // Null stands for all.
  [[nodiscard]] const Numbers* candidates(const Triple& pattern) const;

  std::vector<Triple> triples_;
  std::unique_ptr<Index> index_;
};

}  // namespace semcep::kb::entailment
