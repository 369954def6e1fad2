#include "cep/solver.h"

#include <algorithm>

namespace semcep::cep {
namespace {

sparql::Slots positive_outputs(const Machine& machine) {
  sparql::Slots slots;
  for (std::size_t step = 0; step < machine.event.steps.size(); ++step) {
    if (!machine.event.steps[step].negated)
      slots = sparql::united(slots, machine.conditions.steps[step].outputs);
  }
  return slots;
}

}  // namespace

Solver::Solver(const Machine& machine, Scope& scope)
    : machine_(machine), columns_(positive_outputs(machine)), filter_alone_(scope, columns_, {}) {
  for (const patterns::StepConditions& step : machine.conditions.steps) {
    if (!sparql::common(step.fresh, machine.conditions.reported).empty())
      reported_repetitions_.push_back(joins_.size());
    joins_.emplace_back(scope, columns_, step.outputs);
    for (const sparql::Slot slot : step.fresh)
      fresh_columns_.push_back(std::ranges::find(columns_, slot) - columns_.begin());
  }
}

void Solver::solve(const Node& path, std::optional<std::size_t> state, model::Table& solutions) {
  list_nodes(path, nodes_);
  join_blocks(solutions);
  if (machine_.filters.empty()) return;
  for (const Node* node : nodes_) {
    choose_filters(node->step, state);
    if (filters_.empty()) continue;
    const Join& join =
        machine_.conditions.steps[node->step].fresh.empty() ? filter_alone_ : joins_[node->step];
    join.keep(Join::Keep::kJoining, *node, path, solutions, filters_);
  }
}

void Solver::join_blocks(model::Table& solutions) {
  solutions.reset(columns_.size());
  solutions.add_row();
  for (const Node* node : nodes_) {
    const patterns::StepConditions& step = machine_.conditions.steps[node->step];
    if (step.outputs.size() == step.fresh.size()) continue;
    joined_.reset(columns_.size());
    joins_[node->step].append_joined(*node, *node, solutions, {}, columns_, joined_);
    std::swap(solutions, joined_);
    if (!machine_.event.steps[node->step].repeated) continue;
    for (std::size_t row = 0; row < solutions.size(); ++row) {
      for (const std::size_t column : fresh_columns_) solutions[row][column] = {};
    }
    solutions.remove_duplicates();
  }
}

void Solver::choose_filters(std::size_t step, std::optional<std::size_t> state) {
  filters_.clear();
  for (const Filter& filter : machine_.filters) {
    if (filter.written->step == step && (!state || machine_.applies(filter, *state)))
      filters_.push_back(&filter.formula);
  }
}

void Solver::add_repetitions(const Node& path, model::Table& solutions) {
  for (const std::size_t step : reported_repetitions_) {
    list_nodes(path, step, nodes_);
    if (nodes_.empty()) continue;
    choose_filters(step, std::nullopt);
    joined_.reset(columns_.size());
    for (const Node* node : nodes_)
      joins_[step].append_joined(*node, path, solutions, filters_, columns_, joined_);
    joined_.remove_duplicates();
    std::swap(solutions, joined_);
  }
}

}  // namespace semcep::cep
