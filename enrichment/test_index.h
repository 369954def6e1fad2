// Finds the few among many tests that an event has a chance to pass, by one comparison with a constant in
// each: `=` and `IN` through a hash table, `<` and `>` through a sorted list. It only narrows the search; the
// tests' filters decide.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "enrichment/selection.h"
#include "planner/demand.h"

namespace semcep::enrichment {

// A bound that some tests all ask of one column. By default it admits every event.
struct Gate {
  std::size_t column = 0;
  double sign = 0;
  double least = 0;

  // False only where `sign` times the value is surely below `least`.
  [[nodiscard]] bool admits(Columns columns, std::uint32_t row) const {
    if (sign == 0) return true;
    const model::Value value = columns[column][row];
    return !value.is_number() || !(sign * value.to_double() < least);
  }
};

class TestIndex {
 public:
  TestIndex() = default;
  // `members` number the `tests`.
  TestIndex(const std::vector<planner::Test>& tests, std::span<const std::size_t> members);

  // Visits each member once at most, and among them all whose column filters the event passes.
  void for_each_candidate(Columns columns, std::uint32_t row, const auto& visit) const {
    for (const std::size_t test : unindexed_) visit(test);
    for (const Equalities& index : equalities_) index.for_each(columns[index.column][row], visit);
    for (const Thresholds& index : thresholds_) index.for_each(columns[index.column][row], visit);
  }

  // It is far quicker to try than the index, and smaller.
  [[nodiscard]] const Gate& gate() const { return gate_; }

  // Adds each event to the selections of its candidates.
  void distribute(Columns columns, std::span<const Selected> events, std::vector<Selection>& selections);

 private:
  using Tests = std::vector<std::size_t>;

  static model::Kind kind_of(model::Value value) {
    return value.is_number() ? model::Kind::kDouble : value.kind();
  }
  static std::uint64_t key_of(model::Value value) {
    // Adding zero makes -0 into 0.
    return value.is_number() ? std::bit_cast<std::uint64_t>(value.to_double() + 0.0) : value.id();
  }

  struct Equalities {
    std::size_t column = 0;
    model::Kind kind{};  // kString, kIri, or kDouble for all numbers
    boost::unordered_flat_map<std::uint64_t, Tests> by_key;
    Tests all;
    std::array<std::uint8_t, 256> id_is_listed{};  // by its lowest byte

    void for_each(model::Value value, const auto& visit) const {
      if (kind_of(value) != kind) {
        if (value.is_bound()) std::ranges::for_each(all, visit);
      } else if (const auto found = by_key.find(key_of(value)); found != by_key.end()) {
        std::ranges::for_each(found->second, visit);
      }
    }
  };
  // Each test needs `sign` times the value to reach its bound.
  struct Thresholds {
    std::size_t column = 0;
    double sign = 1;
    std::vector<std::pair<double, std::size_t>> rising;

    void for_each(model::Value value, const auto& visit) const {
      if (!value.is_bound()) return;
      const double reached =
          value.is_number() ? sign * value.to_double() : std::numeric_limits<double>::infinity();
      for (auto next = rising.begin(); next != rising.end() && next->first <= reached; ++next)
        visit(next->second);
    }
  };

  struct Comparison;
  static std::vector<Comparison> comparisons_in(const planner::Test& test);
  static Gate gate_of(const std::vector<std::vector<Comparison>>& by_test);
  void add(std::size_t test, const Comparison& comparison);
  std::span<const Selected> likely_events(const Equalities& index, Columns columns,
                                          std::span<const Selected> events);

  Gate gate_;
  Tests unindexed_;
  std::vector<Equalities> equalities_;
  std::vector<Thresholds> thresholds_;
  Selection likely_;
};

}  // namespace semcep::enrichment
