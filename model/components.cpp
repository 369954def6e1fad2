// Tarjan's algorithm, with a stack of its own, since a program may have a chain of any length.
#include "model/components.h"

#include <algorithm>

namespace semcep::model {

Components components_of(const Needs& needs) {
  constexpr std::size_t kNone = ~std::size_t{0};
  struct Visit {
    std::size_t node;
    std::size_t next_need = 0;
  };
  Components found{.of_node = std::vector<std::size_t>(needs.size(), kNone)};
  std::vector<std::size_t> open;
  std::vector<std::size_t> place(needs.size(), kNone);  // in `open`
  std::vector<std::size_t> lowest(needs.size());        // place that it reaches
  std::vector<Visit> path;
  const auto enter = [&](std::size_t node) {
    lowest[node] = place[node] = open.size();
    open.push_back(node);
    path.push_back({node});
  };

  for (std::size_t root = 0; root < needs.size(); ++root) {
    if (place[root] == kNone) enter(root);
    while (!path.empty()) {
      const std::size_t node = path.back().node;
      if (std::size_t& next = path.back().next_need; next < needs[node].size()) {
        const std::size_t other = needs[node][next];
        if (place[other] == kNone) {
          enter(other);
          continue;
        }
        if (found.of_node[other] == kNone) lowest[node] = std::min(lowest[node], lowest[other]);
        ++next;
        continue;
      }
      path.pop_back();
      if (lowest[node] != place[node]) continue;
      std::vector<std::size_t> members(open.begin() + static_cast<std::ptrdiff_t>(place[node]), open.end());
      open.resize(place[node]);
      std::ranges::sort(members);
      for (const std::size_t member : members) found.of_node[member] = found.members.size();
      found.members.push_back(std::move(members));
    }
  }
  return found;
}

}  // namespace semcep::model
