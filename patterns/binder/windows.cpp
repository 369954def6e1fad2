// What bounds a match: the outer window, the partition and the ends of the pattern.
#include <algorithm>

#include <fmt/core.h>

#include "patterns/binder/draft.h"

namespace semcep::patterns::binder {
namespace {

using Op = PatternNode::Op;
using Steps = std::vector<Step>;

bool needs_window(const PatternNode& node, const Steps& steps) {
  if (node.op == Op::kStep) return steps[node.step].most > 1;
  return node.op != Op::kOr || std::ranges::any_of(node.operands, [&](const PatternNode& each) {
           return needs_window(each, steps);
         });
}

enum class End : std::uint8_t { kFirst, kLast };

// The steps, negated ones too, beyond which a match need have no event.
void collect_outermost(const PatternNode& node, const Steps& steps, End end,
                       std::vector<std::size_t>& found) {
  if (node.op == Op::kStep) return found.push_back(node.step);
  const std::size_t size = node.operands.size();
  for (std::size_t i = 0; i < size; ++i) {
    const PatternNode& operand = node.operands[end == End::kFirst ? i : size - 1 - i];
    collect_outermost(operand, steps, end, found);
    if (node.op == Op::kSeq && !may_be_empty(operand, steps)) break;
  }
}

std::vector<std::size_t> outermost(const ComplexEvent& event, End end) {
  std::vector<std::size_t> found;
  collect_outermost(event.pattern, event.steps, end, found);
  return found;
}

void refuse_deadlines(Draft& draft) {
  for (const std::size_t index : outermost(draft.event, End::kLast)) {
    const Step& step = draft.event.steps[index];
    if (!step.negated) continue;
    draft.context.error(step.span, "this NOT needs a deadline, which a window of events does not give",
                        "give WITHIN a duration, or put a step after the NOT");
  }
}

void partition_by(Draft& draft, const syntax::Name& name) {
  Family family = Family::kUnknown;
  for (std::size_t step = 0; step < draft.event.steps.size(); ++step) {
    const model::Schema* schema = draft.schema(step);
    if (schema == nullptr) continue;
    const auto attribute = find_attribute(*schema, name.value);
    if (!attribute) {
      draft.context.error(name.span, fmt::format("'{}' has no attribute '{}'", schema->name, name.value),
                          attribute_hint(*schema, name.value));
      continue;
    }
    draft.event.steps[step].partition.push_back(*attribute);
    const Family own = family_of(schema->attributes[*attribute].type);
    if (differ(family, own)) {
      draft.context.warning(
          name.span,
          fmt::format("'{}' is {} in '{}' and {} in an earlier step, so they never share a partition",
                      name.value, describe(own), schema->name, describe(family)),
          "declare it with one type in all streams");
    }
    if (family == Family::kUnknown) family = own;
  }
}

}  // namespace

bool may_be_empty(const PatternNode& node, const Steps& steps) {
  if (node.op == Op::kStep) return steps[node.step].negated || steps[node.step].least == 0;
  const auto is_empty = [&](const PatternNode& operand) { return may_be_empty(operand, steps); };
  return node.op == Op::kOr ? std::ranges::any_of(node.operands, is_empty)
                            : std::ranges::all_of(node.operands, is_empty);
}

void bind_window(Draft& draft, const std::optional<syntax::Window>& window) {
  Context& context = draft.context;
  ComplexEvent& event = draft.event;
  if (!window) {
    if (!needs_window(event.pattern, event.steps)) return;
    context.error(event.span,
                  fmt::format("'{}' needs a WITHIN, since it waits for further events", event.name),
                  "say how long after the whole pattern, as in WITHIN 5m or WITHIN 100 EVENTS");
  } else if (window->counts_events) {
    event.window = Window{static_cast<std::int64_t>(context.count(window->length, 1).value_or(1)), true};
    refuse_deadlines(draft);
    if (event.longest) {
      context.error(window->span, "LONGEST needs a deadline, and a window that counts events has none",
                    "write a duration here, or use CONSUME");
    }
  } else {
    event.window = Window{context.duration(window->length).value_or(0)};
  }
}

void bind_partition(Draft& draft, const std::vector<syntax::Name>& attributes) {
  for (const syntax::Name& name : attributes) partition_by(draft, name);
}

void warn_of_open_ends(Draft& draft) {
  const ComplexEvent& event = draft.event;
  if (event.longest || event.consume || event.suppress) return;
  for (const End end : {End::kLast, End::kFirst}) {
    for (const std::size_t step : outermost(event, end)) {
      if (event.steps[step].most != Step::kUnlimited) continue;
      return draft.context.warning(
          event.steps[step].span,
          fmt::format("the pattern {} with an open repetition, so one burst of events gives many matches",
                      end == End::kFirst ? "starts" : "ends"),
          event.window && event.window->counts_events ? "add CONSUME or SUPPRESS"
                                                      : "add LONGEST, CONSUME or SUPPRESS");
    }
  }
}

}  // namespace semcep::patterns::binder
