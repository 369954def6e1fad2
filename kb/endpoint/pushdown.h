#pragma once

#include <list>
#include <vector>

#include "kb/endpoint/fetch.h"

namespace semcep::kb::endpoint {

// Sends the basic graph patterns that a pattern starts with, all in one query where they read the same
// inputs, and puts their solutions in their place as VALUES. Evaluating what remains gives the same distinct
// `outputs`, and checks all filters by our own rules.
class Pushdown {
 public:
  // Starts at once. `keys` has a column for each of `inputs`. With a `limit`, `pattern` is a basic graph
  // pattern of which that many solutions are enough.
  Pushdown(Client& client, sparql::Pattern pattern, const std::vector<sparql::Slot>& inputs,
           const model::Table& keys, const std::vector<sparql::Slot>& outputs,
           std::optional<std::uint64_t> limit = {});
  Pushdown(const Pushdown&) = delete;
  Pushdown& operator=(const Pushdown&) = delete;

  sparql::Pattern finish();

 private:
  // Branches that can share a table of keys.
  struct Group {
    sparql::Slots inputs;
    sparql::Slots resources;  // among the inputs
    std::vector<Branch> branches;
    std::vector<sparql::Pattern*> places;
    std::optional<Fetch> fetch;
  };

  // What the patterns around one ask of each of its solutions.
  struct Surroundings {
    sparql::Slots needed;
    std::vector<sparql::Expression> filters;
    std::vector<sparql::Pattern*> dependents;  // the starts of OPTIONAL, MINUS and EXISTS
  };

  void collect(sparql::Pattern& pattern, Surroundings around);
  void add_branches(sparql::Pattern& place, Surroundings around);
  Group& group_for(const sparql::Slots& inputs, const sparql::Slots& resources);

  sparql::Pattern pattern_;
  sparql::Slots inputs_;
  std::list<Group> groups_;
};

}  // namespace semcep::kb::endpoint
