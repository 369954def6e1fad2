// What the ordinary SPARQL evaluator is asked on behalf of a dataflow's rows.
#pragma once

#include <vector>

#include "model/term_table.h"
#include "sparql/graph.h"

namespace semcep::reasoning {

struct Question {
  // A join, OPTIONAL, MINUS, FILTER or BIND. The keys take the place of its first child.
  sparql::Pattern pattern;
  std::size_t width = 0;  // beyond all its slots
  std::vector<sparql::Slot> key_slots;
  std::vector<sparql::Slot> result_slots;
  std::vector<std::size_t> key_columns;
  // A row of the output has these cells of the input's, then a result.
  std::vector<std::size_t> kept_columns;

  [[nodiscard]] std::size_t output_width() const { return kept_columns.size() + result_slots.size(); }
  // Each row has a result, then the number of its key.
  [[nodiscard]] model::Table ask(const model::Table& keys, const sparql::Dataset& dataset, model::Value now,
                                 model::TermTable& terms) const;
};

}  // namespace semcep::reasoning
