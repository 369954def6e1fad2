#include "engine/explain/outline.h"

#include <algorithm>

#include "engine/plan_names.h"
#include "model/text.h"
#include "patterns/automaton.h"
#include "sparql/printer.h"

namespace semcep::engine::explain {
namespace {

constexpr std::size_t kMostStatesShown = 16;

sparql::PrintStyle style_of(const Job& job, const sparql::Variables& variables) {
  return {job.terms, sparql::written_names(variables), &job.program.prologue};
}

// The filters of alternatives are shown with their unfolding.
void add_blocks(const Job& job, std::size_t alternative, StepOutline& step) {
  if (const auto block = job.demand.tests[alternative].block) step.blocks.push_back(*block);
}

// The tests of its logical events come first.
void add_tests(const Job& job, std::size_t last, StepOutline& step) {
  const model::Schema& schema = job.program.streams[job.demand.tests[last].stream].schema;
  const sparql::PrintStyle style{job.terms, [&](sparql::Slot column) { return column_name(schema, column); },
                                 &job.program.prologue};
  for (std::optional<std::size_t> link = last; link; link = job.demand.tests[*link].parent) {
    const planner::Test& test = job.demand.tests[*link];
    step.reads_graphs = step.reads_graphs || test.graph_block || !test.alternatives.empty();
    if (test.block) step.blocks.insert(step.blocks.begin(), *test.block);
    for (const std::size_t alternative : test.alternatives) add_blocks(job, alternative, step);
    auto place = step.column_filters.begin();
    for (const sparql::Expression& filter : test.column_filters)
      place = step.column_filters.insert(place, sparql::to_sparql(filter, style)) + 1;
  }
}

// They read a variable, and an attribute outside the key. A Test has them too, but without the names.
void add_solution_filters(const patterns::Condition& condition, const sparql::PrintStyle& style,
                          StepOutline& step) {
  sparql::Slots inputs;
  for (const patterns::Condition::Input& input : condition.inputs)
    inputs = sparql::united(inputs, {input.slot});
  const sparql::Slots outside_key = sparql::without(inputs, sparql::mentioned(condition.body));
  for (const sparql::Expression& filter : condition.filters) {
    const sparql::Slots read = sparql::mentioned(filter);
    if (!sparql::has_exists(filter) && !sparql::without(read, inputs).empty() &&
        !sparql::common(read, outside_key).empty())
      step.solution_filters.push_back(sparql::to_sparql(filter, style));
  }
}

StepOutline step_outline(const Job& job, const planner::StatementDemand& statement, std::size_t number) {
  const patterns::Program& program = job.program;
  const patterns::Step& step = program.complex_events[statement.event].steps[number];
  std::optional<std::size_t> logical = step.source.logical_event;
  StepOutline outline{.alias = step.alias,
                      .source = logical ? program.logical_events[*logical].name
                                        : program.streams[step.source.stream].schema.name,
                      .is_negated = step.negated};
  for (const std::size_t test : statement.step_tests[number]) add_tests(job, test, outline);

  const sparql::PrintStyle style = style_of(job, statement.conditions.variables);
  const patterns::StepConditions& conditions = statement.conditions.steps[number];
  for (; logical; logical = program.logical_events[*logical].step.source.logical_event) {
    const patterns::LogicalEvent& event = program.logical_events[*logical];
    add_solution_filters(patterns::condition_of(event, program), style_of(job, event.variables), outline);
  }
  for (const patterns::JoinFilter& filter : statement.conditions.filters) {
    if (filter.step == number) outline.join_filters.push_back(sparql::to_sparql(filter.expression, style));
  }
  if (conditions.correlated) outline.block_per_run = sparql::to_sparql(*conditions.correlated, style);
  return outline;
}

std::string policy_name(patterns::Policy policy) {
  if (policy == patterns::Policy::kNext) return "NEXT";
  return policy == patterns::Policy::kAll ? "ALL" : "STRICT";
}

}  // namespace

std::vector<Definition> definitions_of(const Job& job) {
  std::vector<Definition> definitions;
  for (const patterns::LogicalEvent& event : job.program.logical_events) {
    if (event.definition.empty()) continue;
    Definition& definition = definitions.emplace_back(Definition{event.name, event.definition});
    for (const std::size_t other : event.defined_from)
      definition.defined_from.push_back(job.program.logical_events[other].name);
  }
  return definitions;
}

Outline outline_of(const Job& job, const planner::StatementDemand& statement) {
  const patterns::ComplexEvent& event = job.program.complex_events[statement.event];
  Outline outline{.name = event.name, .policy = policy_name(event.policy)};
  if (const std::optional<patterns::Window>& window = event.window) {
    outline.window = window->counts_events ? model::counted(window->length, "event")
                                           : model::format_duration(window->length);
  }
  for (std::size_t step = 0; step < event.steps.size(); ++step)
    outline.steps.push_back(step_outline(job, statement, step));

  const patterns::Automaton automaton = patterns::build_automaton(event);
  outline.state_count = automaton.states.size();
  for (const auto& state :
       std::span(automaton.states).first(std::min(outline.state_count, kMostStatesShown))) {
    StateOutline& shown = outline.states.emplace_back(StateOutline{state.complete});
    for (const auto& [step, target] : state.transitions)
      shown.transitions.push_back({event.steps[step].alias, target});
  }
  return outline;
}

}  // namespace semcep::engine::explain
