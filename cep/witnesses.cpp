#include "cep/witnesses.h"

#include <algorithm>
#include <set>

namespace semcep::cep {

using sparql::Slots;

bool Witnesses::are_needed(const patterns::Conditions& conditions) {
  return std::ranges::any_of(conditions.steps, [](const patterns::StepConditions& step) {
    return !step.fresh.empty() &&
           !sparql::without(sparql::without(step.outputs, step.fresh), step.certain).empty();
  });
}

Witnesses::Witnesses(const patterns::Conditions& conditions, Scope& scope, const Slots& columns,
                     std::span<const model::Value> solution, const Node& path,
                     const std::vector<std::vector<const Formula*>>& filters)
    : conditions_(conditions), columns_(columns), solution_(solution) {
  std::ranges::copy_if(columns, std::back_inserter(wanted_),
                       [&](sparql::Slot slot) { return solution[column_of(slot)].is_bound(); });
  for (const patterns::StepConditions& step : conditions.steps)
    wanted_ = sparql::without(wanted_, step.fresh);
  list_nodes(path, nodes_);
  for (const Node* node : nodes_) {
    for (const Formula* filter : filters[node->step]) scope.load(*filter, *node, path);
    candidates_.push_back(candidates_of(*node, scope, filters[node->step]));
  }
}

std::size_t Witnesses::column_of(sparql::Slot slot) const {
  return std::ranges::find(columns_, slot) - columns_.begin();
}

std::vector<Witnesses::Candidate> Witnesses::candidates_of(const Node& node, Scope& scope,
                                                           Filters filters) const {
  const patterns::StepConditions& step = conditions_.steps[node.step];
  const model::Table& rows = model::rows_of(node.solutions);
  std::vector<Candidate> candidates;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Candidate candidate{rows[row]};
    scope.bind(columns_, solution_);
    bool agrees = true;
    for (std::size_t column = 0; column < step.outputs.size(); ++column) {
      const sparql::Slot slot = step.outputs[column];
      if (sparql::contains(step.fresh, slot)) {
        scope[slot] = rows[row][column];
      } else if (rows[row][column].is_bound()) {
        agrees = agrees && rows[row][column] == scope[slot];
        candidate.binds.push_back(slot);
      }
    }
    const auto holds = [&](const Formula* filter) { return scope.holds(*filter); };
    if (agrees && std::ranges::all_of(filters, holds)) candidates.push_back(std::move(candidate));
  }
  return candidates;
}

bool Witnesses::can_complete(const Slots& bound, std::size_t left_out) const {
  std::set<Slots> reachable{bound};
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (node == left_out) continue;
    std::set<Slots> next;
    for (const Slots& before : reachable) {
      for (const Candidate& candidate : candidates_[node])
        next.insert(sparql::united(before, candidate.binds));
    }
    reachable = std::move(next);
  }
  return reachable.contains(wanted_);
}

void Witnesses::append_repetitions(std::size_t step, model::Table& out) const {
  const patterns::StepConditions& split = conditions_.steps[step];
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    for (const Candidate& candidate : candidates_[node]) {
      if (nodes_[node]->step != step || !can_complete(candidate.binds, node)) continue;
      const std::span<model::Value> row = out.add_row(solution_);
      for (std::size_t column = 0; column < split.outputs.size(); ++column) {
        if (sparql::contains(split.fresh, split.outputs[column]))
          row[column_of(split.outputs[column])] = candidate.row[column];
      }
    }
  }
}

}  // namespace semcep::cep
