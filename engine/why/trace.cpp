#include "engine/why/trace.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/why/variants.h"
#include "sparql/analysis.h"

namespace semcep::engine::why {

using patterns::ComplexEvent;
using sparql::Expression;
using sparql::Function;
using sparql::make_call;

bool Trace::reaches(const patterns::Step& step) const {
  return std::ranges::any_of(
      events_, [&](const Event& event) { return event.seen_from(step.source.stream, program_).has_value(); });
}

bool Trace::has(std::size_t stream, const model::EventBatch& batch, std::size_t row) const {
  const auto cell = [row](const std::vector<model::Value>& column) { return column[row]; };
  return std::ranges::any_of(events_, [&](const Event& event) {
    return event.stream == stream && std::ranges::equal(event.attributes, batch.columns, {}, {}, cell);
  });
}

const Event* Trace::find(const Match::Member& member, const ComplexEvent& statement) const {
  const auto found = std::ranges::find_if(events_, [&](const Event& event) {
    const auto attributes = event.seen_from(statement.steps[member.step].source.stream, program_);
    return attributes && std::ranges::equal(*attributes, member.attributes);
  });
  return found == events_.end() ? nullptr : &*found;
}

bool Trace::offer(const ComplexEvent& statement, Runner& runner, const Visit& visit) const {
  std::vector<ComplexEvent> variants;
  std::vector<std::size_t> steps;
  for (std::size_t step = 0; step < statement.steps.size(); ++step) {
    const patterns::Step& written = statement.steps[step];
    if (!reaches(written)) continue;
    steps.push_back(step);
    ComplexEvent& variant = variants.emplace_back(statement);
    if (written.most == 1) {
      reserve(variant, step);
    } else if (written.most != patterns::Step::kUnlimited && statement.policy == patterns::Policy::kNext) {
      widen(variant);
    }
  }
  if (variants.empty()) return true;
  return runner.run(std::move(variants), runner.options.close_windows,
                    [&](std::size_t variant, const Match& match) {
                      // A match with several traced events counts for the first.
                      const auto first = std::ranges::find_if(
                          match.events, [&](const Match::Member& each) { return find(each, statement); });
                      if (first != match.events.end() && first->step == steps[variant]) visit(match);
                    });
}

// Makes the step refuse all events but the traced ones.
void Trace::reserve(ComplexEvent& statement, std::size_t step) const {
  const std::size_t stream = statement.steps[step].source.stream;
  const auto first = static_cast<sparql::Slot>(statement.variables.size());
  const std::size_t attributes = program_.streams[stream].schema.attributes.size();
  for (std::size_t attribute = 0; attribute < attributes; ++attribute) {
    statement.references.push_back({patterns::Reference::Kind::kAttribute,
                                    static_cast<sparql::Slot>(first + attribute),
                                    {{step, attribute}}});
    statement.variables.push_back({fmt::format("traced{}", attribute), sparql::Variable::Role::kParameter});
  }
  Expression is_any = sparql::make_constant(model::Value::boolean(false));
  for (const Event& event : events_) {
    const auto values = event.seen_from(stream, program_);
    if (!values) continue;
    Expression is_this = sparql::make_constant(model::Value::boolean(true));
    sparql::Slot slot = first;
    for (const model::Value value : *values) {
      const Expression attribute = sparql::make_variable(slot++);
      const Expression agrees =
          value.is_bound() ? make_call(Function::kSameTerm, {attribute, sparql::make_constant(value)})
                           : make_call(Function::kNot, {make_call(Function::kBound, {attribute})});
      is_this = make_call(Function::kAnd, {is_this, agrees});
    }
    is_any = make_call(Function::kOr, {is_any, is_this});
  }
  statement.steps[step].block.filters.push_back(std::move(is_any));
}

// A step with limited repetitions needs other events too, and they could fill it up. So it is counted under
// ALL, over the events that are near enough to share a match with a traced one.
void Trace::widen(ComplexEvent& statement) const {
  statement.policy = patterns::Policy::kAll;
  if (!statement.window || statement.window->counts_events) return;
  model::Time first = model::kForever;
  model::Time last = model::kDawn;
  for (const Event& event : events_) {
    const std::size_t attribute = program_.streams[event.stream].schema.time_attribute.value();
    first = std::min(first, event.attributes[attribute].as_time());
    last = std::max(last, event.attributes[attribute].as_time());
  }
  const model::Duration reach = statement.window->length;
  for (std::size_t step = 0; step < statement.steps.size(); ++step)
    confine(statement, step, model::shifted(first, -reach), model::shifted(last, reach));
}

}  // namespace semcep::engine::why
