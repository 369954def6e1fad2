#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "engine/job.h"

namespace semcep::engine::federation {

// Words what an event must meet to pass a test, as an expression over the attributes of `e` alone. More
// events may meet it than pass, never fewer. What the knowledge has to say becomes a list of the keys that
// qualify, so that whoever evaluates it needs no knowledge. It borrows the job.
class Conditions {
 public:
  static constexpr std::size_t kMostKeys = 20'000;

  explicit Conditions(const Job& job) : job_(job) {}

  // Empty if every event meets it. Without `knowledge`, it has no lists.
  std::string of(std::size_t test, kb::Knowledge* knowledge);
  // Whether it can be anything but empty, with lists if `has_knowledge`.
  [[nodiscard]] bool may_narrow(std::size_t test, bool has_knowledge) const;
  // The knowledge has changed.
  void forget_keys() { lists_.clear(); }

 private:
  using BlockPlace = std::pair<std::size_t, std::size_t>;

  [[nodiscard]] std::string column_name(std::size_t stream, std::size_t column) const;
  [[nodiscard]] std::string list_for(const planner::Group& group, const planner::Block& block,
                                     kb::Knowledge& knowledge) const;
  [[nodiscard]] std::string list_of_keys(const planner::Group& group, sparql::Lookup lookup,
                                         kb::Knowledge& knowledge) const;

  const Job& job_;
  std::map<BlockPlace, std::string> lists_;
  std::set<BlockPlace> unlisted_;  // they had too many keys, and are not asked again
};

}  // namespace semcep::engine::federation
