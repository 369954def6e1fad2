#include "cep/machine.h"

#include <algorithm>

namespace semcep::cep {

using patterns::Enclosure;
using sparql::Slots;

Machine::Machine(const patterns::ComplexEvent& statement, const patterns::Conditions& split, Scope& scope)
    : event(statement), conditions(split), automaton(patterns::build_automaton(statement)), scope_(scope) {
  states.resize(automaton.states.size());
  for (const patterns::StepConditions& step : conditions.steps) {
    correlated.emplace_back();
    if (step.correlated)
      correlated.back() = scope.question(correlated.size() - 1, *step.correlated, step.outputs);
  }
  for (const patterns::JoinFilter& written : conditions.filters) {
    Filter& filter = filters.emplace_back(Filter{&written, scope.compile(written.expression, written.step)});
    for (std::size_t state = 0; state < states.size() && !filter.is_replayed; ++state) {
      filter.is_replayed = may_change(filter, state);
    }
  }
  for (const std::vector<Enclosure>& around : automaton.enclosures) {
    has_inner_windows |=
        std::ranges::any_of(around, [](const Enclosure& part) { return part.window || part.link; });
  }
  merges =
      event.policy == patterns::Policy::kAll && event.steps.size() > 1 && !has_inner_windows &&
      std::ranges::none_of(event.steps, &patterns::Step::repeated) &&
      std::ranges::none_of(filters, [](const Filter& filter) {
        // An EXISTS that waits may read the graph of an earlier event, which no attribute stands for.
        return filter.is_replayed || (!filter.formula.exists.empty() && !filter.written->awaited.empty());
      });

  for (std::size_t state = 0; state < states.size(); ++state) describe(state);
  for (std::size_t state = 0; state < states.size(); ++state) connect(state);
}

bool Machine::applies(const Filter& filter, std::size_t state) const {
  const patterns::Automaton::State& at = automaton.states[state];
  const auto is_awaited = [&](const std::vector<std::size_t>& steps) {
    return std::ranges::none_of(steps, [&](std::size_t step) { return at.has_event(step); }) &&
           std::ranges::any_of(steps, [&](std::size_t step) { return at.can_come[step]; });
  };
  return at.has_event(filter.written->step) && std::ranges::none_of(filter.written->awaited, is_awaited);
}

JoinKey::Columns Machine::bound_in(std::size_t state) const {
  JoinKey::Columns bound;
  for (std::size_t step = 0; step < event.steps.size(); ++step) {
    const patterns::StepConditions& split = conditions.steps[step];
    if (split.outputs.empty() || !automaton.states[state].has_event(step)) continue;
    bound.all = sparql::united(bound.all, sparql::without(split.outputs, split.fresh));
    bound.certain = sparql::united(bound.certain, sparql::without(split.certain, split.fresh));
  }
  return bound;
}

bool Machine::may_change(const Filter& filter, std::size_t state) const {
  const patterns::Automaton::State& at = automaton.states[state];
  const std::size_t own = filter.written->step;
  if (!applies(filter, state)) return at.has_event(own) && event.steps[own].repeated;
  const Slots open = sparql::without(sparql::without(filter.formula.variables, conditions.steps[own].fresh),
                                     bound_in(state).certain);
  for (std::size_t step = 0; step < event.steps.size(); ++step) {
    if (at.can_come[step] && !sparql::common(open, conditions.steps[step].outputs).empty()) return true;
  }
  return false;
}

void Machine::describe(std::size_t state) {
  const patterns::Automaton::State& at = automaton.states[state];
  State& described = states[state];
  described.complete = at.complete;

  Slots read_later;
  const auto remember = [&](const References& references) {
    described.remembered.insert(described.remembered.end(), references.begin(), references.end());
  };
  for (std::size_t step = 0; step < event.steps.size(); ++step) {
    if (!at.can_come[step]) continue;
    read_later = sparql::united(read_later, conditions.steps[step].outputs);
    if (correlated[step]) remember(correlated[step]->references);
  }
  for (const Filter& filter : filters) {
    const std::size_t step = filter.written->step;
    const bool waits = at.has_event(step) && !applies(filter, state);
    described.has_waiting_filter |= waits;
    described.needs_replay |= filter.is_replayed && applies(filter, state);
    if (filter.is_replayed || !(waits || at.can_come[step])) continue;
    read_later = sparql::united(read_later, filter.formula.variables);
    remember(filter.formula.references);
  }
  const JoinKey::Columns bound = bound_in(state);
  described.columns = {sparql::common(bound.all, read_later), sparql::common(bound.certain, read_later)};
}

void Machine::connect(std::size_t state) {
  State& from = states[state];
  from.merges = merges;
  for (const auto& [step, target] : automaton.states[state].transitions) {
    std::vector<std::size_t> chosen;
    for (std::size_t number = 0; number < filters.size(); ++number) {
      const Filter& filter = filters[number];
      const bool is_due = filter.written->step == step || !applies(filter, state);
      if (!filter.is_replayed && is_due && applies(filter, target)) chosen.push_back(number);
    }
    from.edges.push_back({port_for(step, from.columns, chosen), target,
                          states[target].columns.all == from.columns.all,
                          states[target].columns.all == conditions.steps[step].outputs});
    // Values that are compared by size seldom agree, so looking for an equal run would not pay.
    if (ports[from.edges.back().port].key.is_ordered()) from.merges = false;
  }
}

std::size_t Machine::port_for(std::size_t step, const JoinKey::Columns& columns,
                              const std::vector<std::size_t>& chosen) {
  const auto [known, is_new] = port_numbers_.try_emplace({step, columns, chosen}, ports.size());
  if (is_new) ports.push_back(make_port(step, columns, chosen));
  return known->second;
}

Port Machine::make_port(std::size_t step, const JoinKey::Columns& columns,
                        const std::vector<std::size_t>& chosen) const {
  const patterns::StepConditions& split = conditions.steps[step];
  std::vector<const sparql::Expression*> expressions;
  std::vector<const Formula*> formulas;
  bool reads_variables = !sparql::common(columns.all, split.outputs).empty();
  for (const std::size_t number : chosen) {
    expressions.push_back(&filters[number].written->expression);
    formulas.push_back(&filters[number].formula);
    reads_variables |= !formulas.back()->variables.empty();
  }
  // A correlated block has no solutions until it meets a run, so none of its variables can be a key.
  const JoinKey::Columns own{split.outputs, split.certain};
  if (split.correlated) {
    std::erase_if(expressions, [&](const sparql::Expression* filter) {
      return !sparql::common(sparql::mentioned(*filter), split.outputs).empty();
    });
  }
  return {.step = step,
          .join = Join(scope_, columns.all, split.outputs),
          .key = JoinKey(scope_, step, columns, split.correlated ? JoinKey::Columns{} : own, expressions),
          .filters = std::move(formulas),
          .reads_variables = reads_variables};
}

}  // namespace semcep::cep
