#include "cep/graph.h"

#include <algorithm>

namespace semcep::cep {

const Event& first_event(const Node& path) {
  const Node* node = path.opener;
  while (node->parent) node = node->parent->opener;
  return *node->event;
}

void list_nodes(const Node& path, std::vector<const Node*>& nodes) {
  nodes.resize(path.length);
  for (const Node* node = &path; node != nullptr; node = node->parent.get()) nodes[node->length - 1] = node;
}

void list_nodes(const Node& path, std::size_t step, std::vector<const Node*>& nodes) {
  nodes.clear();
  for (const Node* node = latest_of(&path, step); node != nullptr;
       node = latest_of(node->parent.get(), step)) {
    nodes.push_back(node);
  }
  std::ranges::reverse(nodes);
}

Extent extent_of(const Node& path, patterns::StepRange steps) {
  Extent extent;
  for (const Node* node = &path; node != nullptr; node = previous_stretch(node)) {
    if (!steps.has(node->step)) continue;
    if (!extent) extent.last = node->event.get();
    extent.first = node->opener->event.get();
  }
  return extent;
}

std::size_t trim_alternatives(Node& head, std::int64_t earliest) {
  std::size_t remaining = 1;
  Node* last = &head;
  for (; last->alternative && last->alternative->best_start >= earliest; ++remaining)
    last = last->alternative.get();
  // Each link is cut, as a later node may still hold one of these and would keep all behind it.
  for (Ref<Node> stale = std::move(last->alternative); stale;)
    stale = Ref<Node>(std::move(stale->alternative));
  return remaining;
}

}  // namespace semcep::cep
