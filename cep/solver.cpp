#include "cep/solver.h"

#include <algorithm>

#include "cep/witnesses.h"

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
    : machine_(machine),
      scope_(scope),
      columns_(positive_outputs(machine)),
      filter_alone_(scope, columns_, {}),
      needs_witnesses_(Witnesses::are_needed(machine.conditions)),
      filters_(machine.event.steps.size()) {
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
  choose_filters(state);
  if (needs_witnesses_) return keep_witnessed(path, solutions);
  for (const Node* node : nodes_) {
    if (filters_[node->step].empty()) continue;
    const Join& join =
        machine_.conditions.steps[node->step].fresh.empty() ? filter_alone_ : joins_[node->step];
    join.keep(Join::Keep::kJoining, *node, path, solutions, filters_[node->step]);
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

void Solver::choose_filters(std::optional<std::size_t> state) {
  for (std::vector<const Formula*>& of_step : filters_) of_step.clear();
  for (const Filter& filter : machine_.filters) {
    if (!state || machine_.applies(filter, *state)) filters_[filter.written->step].push_back(&filter.formula);
  }
}

void Solver::keep_witnessed(const Node& path, model::Table& solutions) {
  joined_.reset(columns_.size());
  for (std::size_t row = 0; row < solutions.size(); ++row) {
    if (Witnesses(machine_.conditions, scope_, columns_, solutions[row], path, filters_).exist())
      joined_.add_row(solutions[row]);
  }
  std::swap(solutions, joined_);
}

void Solver::add_repetitions(const Node& path, model::Table& solutions) {
  for (const std::size_t step : reported_repetitions_) {
    list_nodes(path, step, nodes_);
    if (nodes_.empty()) continue;
    choose_filters(std::nullopt);
    joined_.reset(columns_.size());
    if (needs_witnesses_) {
      for (std::size_t row = 0; row < solutions.size(); ++row) {
        Witnesses(machine_.conditions, scope_, columns_, solutions[row], path, filters_)
            .append_repetitions(step, joined_);
      }
    } else {
      for (const Node* node : nodes_)
        joins_[step].append_joined(*node, path, solutions, filters_[step], columns_, joined_);
    }
    joined_.remove_duplicates();
    std::swap(solutions, joined_);
  }
}

}  // namespace semcep::cep
