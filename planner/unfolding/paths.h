// Property paths as rules. A path of one or more steps is a predicate that the knowledge is closed under, so
// it unfolds as a transitive property or a chain does.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "planner/unfolding/context.h"
#include "sparql/analysis.h"
#include "sparql/rule.h"

namespace semcep::planner::unfolding {

class PathRules {
 public:
  // The triple without the matches of length zero. The rules for its path are made the first time.
  TriplePattern goal_of(const TriplePattern& triple);

  [[nodiscard]] const std::deque<sparql::Rule>& rules() const { return rules_; }

 private:
  TriplePattern define(const sparql::Path& path);

  std::map<const sparql::Path*, TriplePattern> goals_;  // each from slot 0 to slot 1
  std::deque<sparql::Rule> rules_;
};

// A path that may be empty, between two variables, holds for each node of the graph, which the event adds
// to. True if some such path has no end that another triple binds; with `through_paths`, that triple may be
// another such path. `given` are no variables.
bool ranges_over_all_nodes(const Pattern& pattern, const sparql::Slots& given, bool through_paths);

}  // namespace semcep::planner::unfolding
