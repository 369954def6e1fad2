// Joins in store ids.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "kb/store/index.h"

namespace semcep::kb {

// Rows of ids, with kNoId for what is not bound yet. Column 0 is the caller's, and is only carried along.
struct IdRows {
  std::size_t width = 1;
  std::vector<Id> cells;

  [[nodiscard]] std::size_t size() const { return cells.size() / width; }
  [[nodiscard]] std::span<const Id> operator[](std::size_t row) const { return {&cells[row * width], width}; }
};

// Each place has a constant, or else the column of its variable.
struct IdPattern {
  Triple constants{};
  std::array<std::size_t, 3> columns{};
};

// One graph of a store, as a transaction sees it. Threads may share it.
class IdGraph {
 public:
  IdGraph(const Transaction& transaction, Id graph) : transaction_(transaction), graph_(graph) {}

  // Extends the rows in every way that makes all patterns hold. They must all bind the same columns.
  [[nodiscard]] IdRows join(std::vector<IdPattern> patterns, IdRows rows) const;
  // The same for the `wanted` columns, with one at least of equal rows. The other columns mean nothing.
  [[nodiscard]] IdRows join_for(const std::vector<bool>& wanted, std::vector<IdPattern> patterns,
                                IdRows rows) const;

  // How many triples fit `constants`, on average over the values of the `known` places.
  [[nodiscard]] double estimate(const Triple& constants, std::array<bool, 3> known) const;

 private:
  struct Profile {
    double triples;
    std::array<double, 3> distinct;
  };

  // How many triples a row may be extended by, and by column 0 the rows that had more.
  struct Limit {
    std::size_t triples = 0;
    std::vector<bool> was_reached;
  };

  [[nodiscard]] Profile profile_of(const Triple& constants) const;
  [[nodiscard]] IdPattern take_cheapest(std::vector<IdPattern>& patterns, std::span<const Id> row) const;
  [[nodiscard]] IdRows extend(const IdPattern& pattern, const IdRows& rows, Limit* limit = nullptr) const;
  [[nodiscard]] IdRows keep_extensible(const std::vector<IdPattern>& patterns, const IdRows& rows) const;

  const Transaction& transaction_;
  Id graph_;
  mutable std::mutex mutex_;
  mutable std::map<Triple, Profile> profiles_;  // a run asks about the same few patterns again and again
};

}  // namespace semcep::kb
