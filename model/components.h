#pragma once

#include <cstddef>
#include <vector>

namespace semcep::model {

// For each node of a directed graph, the nodes that it needs.
using Needs = std::vector<std::vector<std::size_t>>;

struct Components {
  std::vector<std::vector<std::size_t>> members;  // each sorted, and after those that it needs
  std::vector<std::size_t> of_node;
};

// The strongly connected components. Nodes that need only earlier ones keep their order.
Components components_of(const Needs& needs);

}  // namespace semcep::model
