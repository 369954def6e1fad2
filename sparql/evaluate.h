#pragma once

#include <string>
#include <vector>

#include "model/term_table.h"
#include "sparql/algebra.h"
#include "sparql/graph.h"

namespace semcep::sparql {

// A pattern to be answered for many keys. Slots are numbered from 0 to `width`.
struct Lookup {
  Pattern pattern;
  std::size_t width = 0;
  // Replaced by a key's values in every scope, as if they were written there. Where a key leaves one
  // unbound, an expression that reads it is an error and a triple that names it has no solution.
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  // Solutions are sorted. Those that differ in one of this many first outputs may come in any order.
  std::size_t grouping_outputs = 0;
};

// For each row of `keys` (a column for each input), its distinct solutions (a column for each output).
// All keys go through the pattern together, so a graph is asked once for each part of it.
std::vector<model::Table> evaluate(const Lookup& lookup, const model::Table& keys, const Dataset& dataset,
                                   model::TermTable& terms);

// SELECT gives its columns; CONSTRUCT and DESCRIBE give triples; ASK has no columns, and a row if it holds.
struct QueryResult {
  Query::Form form = Query::Form::kSelect;
  std::vector<std::string> columns;
  model::Table rows;
};

QueryResult evaluate(const Query& query, const Dataset& dataset, model::TermTable& terms);

}  // namespace semcep::sparql
