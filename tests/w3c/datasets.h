// The graphs of a W3C test, in each of the places where graphs are kept.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/term_table.h"
#include "sparql/graph.h"

namespace semcep::tests {

inline std::string path_of(model::Value iri, const model::TermTable& terms) {
  return std::string(terms.text(iri).substr(std::string_view("file://").size()));
}

// By their IRIs, which also name the graphs.
struct GraphFiles {
  std::vector<model::Value> unnamed;
  std::vector<model::Value> named;
};

using OpenDataset = std::unique_ptr<sparql::Dataset> (*)(const GraphFiles&, model::TermTable&);

std::unique_ptr<sparql::Dataset> in_memory(const GraphFiles& files, model::TermTable& terms);
std::unique_ptr<sparql::Dataset> in_stores(const GraphFiles& files, model::TermTable& terms);

}  // namespace semcep::tests
