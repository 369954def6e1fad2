// Runs the passes of draft.h over a logical or a complex event.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "patterns/automaton.h"
#include "patterns/binder/checks.h"
#include "patterns/binder/draft.h"
#include "patterns/binder/statements.h"

namespace semcep::patterns::binder {
namespace {

// Bounds the recursion of all that follows a logical event to its stream.
constexpr std::size_t kDeepestSource = 256;

std::size_t depth_of(Source source, const std::vector<LogicalEvent>& events) {
  std::size_t depth = 0;
  for (; source.logical_event; ++depth) source = events[*source.logical_event].step.source;
  return depth;
}

void for_each_slot(ComplexEvent& event, const std::function<void(Slot&)>& visit) {
  for (Step& step : event.steps) {
    sparql::for_each_slot(step.block.body, visit);
    for (sparql::Expression& filter : step.block.filters) sparql::for_each_slot(filter, visit);
    for (Slot& slot : step.same) visit(slot);
  }
  for (Reference& reference : event.references) {
    visit(reference.slot);
    if (reference.variable != sparql::kNoSlot) visit(reference.variable);
  }
  if (event.having) sparql::for_each_slot(*event.having, visit);
  for (Column& column : event.columns) {
    sparql::for_each_slot(column.expression, visit);
    if (column.variable != sparql::kNoSlot) visit(column.variable);
  }
  for (Slot& slot : event.for_each) visit(slot);
  if (!event.suppress) return;
  for (sparql::Expression& key : event.suppress->by) sparql::for_each_slot(key, visit);
}

// Binding has replaced the parser's parameters and hidden variables. The others keep their order.
void drop_unused_slots(ComplexEvent& event) {
  std::vector<Slot> renumbered(event.variables.size(), sparql::kNoSlot);
  for_each_slot(event, [&](Slot slot) { renumbered[slot] = slot; });
  sparql::Variables kept;
  for (Slot& slot : renumbered) {
    if (slot == sparql::kNoSlot) continue;
    kept.push_back(std::move(event.variables[slot]));
    slot = static_cast<Slot>(kept.size() - 1);
  }
  event.variables = std::move(kept);
  for_each_slot(event, [&](Slot& slot) { slot = renumbered[slot]; });
}

void bind_blocks(Draft& draft) {
  bind_event_nodes(draft);
  bind_variables(draft);
  for (std::size_t step = 0; step < draft.event.steps.size(); ++step) {
    resolve_block(draft, step);
    check_block(draft.context, draft.event.steps[step].block, draft.event.variables, draft.families);
  }
}

}  // namespace

void bind_logical_event(Context& context, syntax::LogicalEvent event, sparql::Variables variables) {
  if (const auto repetition = std::exchange(event.step.repetition, std::nullopt)) {
    context.error(repetition->span, "a logical event is one event, so it cannot be repeated",
                  "repeat it where a complex event uses it");
    event.step.same.clear();
  }
  Draft draft{context,
              {.name = event.name.value, .variables = std::move(variables), .span = event.name.span}};
  std::vector<syntax::Operand> pattern(1);
  pattern.front().step = std::move(event.step);
  bind_shape(draft, pattern);
  bind_blocks(draft);
  ComplexEvent& bound = draft.event;
  drop_unused_slots(bound);
  if (!draft.facts.front().has_source) return context.excuse(bound.name);

  std::vector<LogicalEvent>& events = context.program.logical_events;
  if (depth_of(bound.steps.front().source, events) >= kDeepestSource) {
    context.error(event.name.span,
                  fmt::format("logical events build on one another more than {} deep", kDeepestSource),
                  "put several of their conditions in one block");
    return context.excuse(bound.name);
  }
  context.declare(event.name, {.source = Source{bound.steps.front().source.stream, events.size()}});
  events.push_back(
      {bound.name, std::move(bound.variables), std::move(bound.references), std::move(bound.steps.front())});
}

void bind_complex_event(Context& context, syntax::ComplexEvent event, sparql::Variables variables) {
  const std::size_t earlier_errors = context.errors();
  Draft draft{context,
              {.name = event.name.value,
               .variables = std::move(variables),
               .policy = event.policy.value_or(Policy::kNext),
               .longest = event.longest,
               .consume = event.consume,
               .span = event.name.span}};
  if (!bind_shape(draft, event.pattern)) return context.excuse(event.name.value);
  add_conditions(draft, event.conditions);
  bind_window(draft, event.window);
  bind_partition(draft, event.partition);
  bind_blocks(draft);
  bind_output(draft, event);
  if (!event.policy) warn_of_shared_variables(draft);
  warn_of_open_ends(draft);
  drop_unused_slots(draft.event);

  if (context.errors() == earlier_errors && !context.has_excused()) {
    if (std::string problem = automaton_problem(draft.event); !problem.empty()) {
      context.error(event.name.span, std::move(problem), "give a part of the pattern an EVENT of its own");
    }
  }
  Program& program = context.program;
  context.declare(event.name, {.producer = event.columns.empty() ? std::nullopt
                                                                 : std::optional(program.producers.size())});
  program.producers.push_back(
      {.index = program.complex_events.size(), .result = draft.event.result, .span = draft.event.span});
  program.complex_events.push_back(std::move(draft.event));
}

}  // namespace semcep::patterns::binder
