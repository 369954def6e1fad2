#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kb/store/statistics.h"

namespace semcep::kb {

// What a store holds. Names are IRIs, or blank nodes with `_:`; the lists start with the largest.
struct StoreSummary {
  struct Predicate {
    std::string name;
    Counts counts;
  };
  struct NamedGraph {
    std::string name;
    std::uint64_t triples = 0;
  };

  int format = 0;
  std::uint64_t bytes = 0;
  std::uint64_t terms = 0;
  Counts counts;
  std::uint64_t unnamed_triples = 0;  // loaded outside any named graph
  std::vector<Predicate> predicates;
  std::vector<NamedGraph> graphs;
};

StoreSummary summarize_store(const std::string& folder);

}  // namespace semcep::kb
