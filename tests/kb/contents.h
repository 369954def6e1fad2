#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/term_table.h"
#include "sparql/graph.h"

namespace semcep::kb {

using Lines = std::vector<std::string>;

// Sorted, with each term as N-Triples writes it.
inline Lines lines_of(const model::Table& table, const model::TermTable& terms) {
  Lines lines(table.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    for (const model::Value value : table[row]) {
      lines[row] += (lines[row].empty() ? "" : " ") + (value.is_bound() ? terms.to_ntriples(value) : "-");
    }
  }
  std::ranges::sort(lines);
  return lines;
}

inline model::Table all_triples(const sparql::Graph& graph) {
  const sparql::TriplePattern anything{{.slot = 0}, {.slot = 1}, {.slot = 2}};
  return graph.join({&anything, 1}, model::Table(3, 1));
}

// `count` N-Triples, each with a subject and an object of its own.
inline std::string numbered_triples(int count, const std::string& predicate = "p") {
  std::string text;
  for (int number = 0; number < count; ++number) {
    text +=
        "<x:s" + std::to_string(number) + "> <x:" + predicate + "> \"" + std::to_string(number) + "\" .\n";
  }
  return text;
}

}  // namespace semcep::kb
