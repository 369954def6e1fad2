// Triple patterns and rules only ever ask whether two terms are the same. So a term that nothing else
// mentions can be swapped for another, and the solutions change by that swap alone, unless an expression
// tells the two apart. This finds what the expressions can tell.
#pragma once

#include <cstdint>
#include <vector>

#include "sparql/algebra.h"

namespace semcep::enrichment {

// A condition on one term, which is in slot 0.
struct Probe {
  sparql::Expression condition;
  bool reads_names =
      false;  // else it is alike for all IRIs that it does not mention, and for all blank nodes
};

struct Sensitivity {
  // What they can tell apart, beyond the outcomes of the probes.
  enum class Reach : std::uint8_t { kNothing, kLiterals, kAllTerms };

  void add(const sparql::Pattern& pattern);
  void add_filter(const sparql::Expression& filter);

  Reach reach = Reach::kNothing;
  std::vector<Probe> probes;
};

// The terms that are written anywhere inside.
void add_constants(sparql::Pattern pattern, std::vector<model::Value>& constants);

}  // namespace semcep::enrichment
