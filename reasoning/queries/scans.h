// The leaves of a query's dataflow, which match triple patterns with what windows hold.
#pragma once

#include <deque>

#include "reasoning/queries/builder.h"
#include "reasoning/queries/columns.h"
#include "reasoning/queries/window.h"

namespace semcep::reasoning {

// Triples of one graph of windows that are matched together.
struct Leaf : Star {
  std::size_t graph = 0;
  bool is_on_columns = false;
  bool may_be_in_window = true;
};

class Scans {
 public:
  Scans(const patterns::Query& query, std::deque<Window>& windows, const Surroundings& surroundings,
        const sparql::Graph& known, Builder& builder)
      : query_(query), windows_(windows), surroundings_(surroundings), known_(known), builder_(builder) {}

  // They have no paths.
  std::vector<Leaf> leaves_of(std::size_t graph, const std::vector<sparql::TriplePattern>& triples);
  // Its solutions in the windows, each once.
  Relation scan(const Leaf& leaf, const Slots& needed);
  // Subjects, predicates and objects, each as often as events have it. All that fit `wanted` are among them.
  Relation triples_of(std::size_t graph, std::span<const sparql::TriplePattern> wanted);
  // About how many triples of the knowledge fit.
  [[nodiscard]] double estimate(const sparql::TriplePattern& triple) const {
    return known_.estimate(triple, false, false);
  }

 private:
  [[nodiscard]] Mapped mapped(std::size_t window) const;
  [[nodiscard]] bool is_known(sparql::TriplePattern triple) const;
  [[nodiscard]] bool can_form_stars(std::size_t graph) const;
  Relation times_in(const Relation& triples);
  Relation scan_triples(const Leaf& leaf);
  Relation scan_columns(const Leaf& leaf, const Slots& needed);
  Relation rewritten(std::size_t window, const std::vector<Fit>& fits, const Slots& columns);

  const patterns::Query& query_;
  std::deque<Window>& windows_;
  Surroundings surroundings_;
  const sparql::Graph& known_;
  Builder& builder_;
  std::map<std::size_t, Relation> triples_;  // by graph
};

}  // namespace semcep::reasoning
