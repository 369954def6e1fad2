// The files of the W3C suites: graphs, and expected results.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/memory_graph.h"

namespace semcep::tests {

using Solution = std::map<std::string, model::Value>;
using Solutions = std::vector<Solution>;

// A graph file, with the means to look around in it.
class Description {
 public:
  // Blank nodes are the file's own.
  Description(const std::string& path, model::TermTable& terms);

  [[nodiscard]] const std::vector<MemoryGraph::Triple>& triples() const { return triples_; }
  // The name of the graph of each triple; unbound outside any.
  [[nodiscard]] const std::vector<model::Value>& graphs() const { return graphs_; }
  // A property is given by its local name. An unbound subject is any.
  [[nodiscard]] std::vector<model::Value> all(model::Value subject, std::string_view property) const;
  // Unbound if there is none.
  [[nodiscard]] model::Value one(model::Value subject, std::string_view property) const;
  [[nodiscard]] std::vector<model::Value> list(model::Value head) const;

 private:
  const model::TermTable& terms_;
  std::vector<MemoryGraph::Triple> triples_;
  std::vector<model::Value> graphs_;
};

// In their order. A true ASK is one solution that binds nothing, and a false one none.
Solutions read_solutions(const std::string& path, model::TermTable& terms);

}  // namespace semcep::tests
