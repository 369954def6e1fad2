#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kb/store/database.h"
#include "kb/store/record.h"

namespace semcep::kb {

// Exact, and over the union of all graphs. Subjects and objects are distinct ones.
struct Counts {
  std::uint64_t triples = 0;
  std::uint64_t subjects = 0;
  std::uint64_t objects = 0;
  friend bool operator==(const Counts&, const Counts&) = default;
};

// The Counts of each predicate, and under kNoId those of the whole store.
class Statistics {
 public:
  explicit Statistics(const Transaction& transaction) : cursor_(transaction, TableName::kStatistics) {}

  Counts of(Id predicate);
  std::vector<std::pair<Id, Counts>> of_each_predicate();
  void add(Id predicate, const Counts& gain);
  void subtract(Id predicate, const Counts& loss);

 private:
  [[nodiscard]] Counts current() const;
  void set(Id predicate, const Counts& counts);

  Cursor cursor_;
};

}  // namespace semcep::kb
