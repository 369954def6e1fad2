// Which block and clause may read which `?variable`.
#include <algorithm>

#include <fmt/core.h>

#include "patterns/binder/draft.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Expression;
using sparql::Pattern;
using sparql::Slots;
using Role = sparql::Variable::Role;

// Where each variable first occurs in a part of a block.
struct Uses {
  std::map<Slot, model::Span> bound;  // by a triple, BIND, VALUES or subquery, at any depth
  std::map<Slot, model::Span> read;   // by an expression

  [[nodiscard]] std::map<Slot, model::Span> all() const {
    auto both = bound;
    both.insert(read.begin(), read.end());
    return both;
  }
};

Uses uses_in(auto& part, const sparql::Variables& variables) {
  Uses uses;
  const auto note = [&](std::map<Slot, model::Span>& places, Slot slot, model::Span span) {
    if (slot != sparql::kNoSlot && variables[slot].role != Role::kParameter) places.emplace(slot, span);
  };
  const auto in_pattern = [&](const Pattern& node) {
    for (const sparql::TriplePattern& triple : node.triples) {
      for (const auto& each : {triple.subject, triple.predicate, triple.object})
        note(uses.bound, each.slot, each.span);
    }
    note(uses.bound, node.name.slot, node.name.span);
    for (const Slot slot : node.slots) note(uses.bound, slot, node.span);
    for (const sparql::Select& select : node.select) {
      for (const auto& key : select.group_by) note(uses.bound, key.slot, node.span);
      for (const auto& column : select.projection) note(uses.bound, column.slot, node.span);
    }
  };
  const auto in_expression = [&](const Expression& node) {
    if (node.op == Expression::Op::kVariable) note(uses.read, node.slot, node.span);
  };
  sparql::walk(part, {in_pattern, in_expression});
  return uses;
}

std::string name_of(const Draft& draft, Slot slot) { return "?" + draft.event.variables[slot].name; }

// The steps whose blocks bind it.
std::vector<std::size_t> binders_of(const Draft& draft, Slot slot) {
  std::vector<std::size_t> steps;
  for (std::size_t step = 0; step < draft.facts.size(); ++step) {
    if (sparql::contains(draft.facts[step].binds, slot)) steps.push_back(step);
  }
  return steps;
}

// For a variable that no step binds, or only negated ones.
void report_unbound(Draft& draft, const syntax::Variable& variable) {
  Context& context = draft.context;
  const std::string name = name_of(draft, variable.value);
  if (const auto negated = binders_of(draft, variable.value); !negated.empty()) {
    return context.error(variable.span,
                         fmt::format("{} is bound only by the negated step '{}'", name,
                                     draft.event.steps[negated.front()].alias),
                         "a NOT adds nothing to a match, so only its own block can read its variables");
  }
  if (context.text(variable.span).starts_with('$')) return context.report_undeclared({.span = variable.span});
  std::vector<std::string> names = context.param_names();
  for (const Draft::Facts& facts : draft.facts) {
    for (const Slot slot : facts.binds) names.push_back(name_of(draft, slot));
  }
  const bool is_local = draft.event.variables[variable.value].role == Role::kHidden;
  context.error(
      variable.span,
      fmt::format(fmt::runtime(is_local ? "this subquery does not bind {}" : "no block binds {}"), name),
      is_local ? "a subquery sees only its own variables"
               : suggestion(name, names, "bind it in a triple, BIND or VALUES, outside EXISTS and MINUS"));
}

// Checks one block's variables against those of the others.
class BlockChecker {
 public:
  BlockChecker(Draft& draft, std::size_t step) : draft_(draft), steps_(draft.event.steps), step_(step) {}

  void check() {
    sparql::Block& block = steps_[step_].block;
    const Uses body = uses_in(block.body, draft_.event.variables);
    for (const auto& [slot, span] : body.all()) {
      if (!is_fresh_elsewhere({slot, span}) && !body.bound.contains(slot)) check_nested_read({slot, span});
    }
    for (Expression& filter : block.filters) {
      const Uses uses = uses_in(filter, draft_.event.variables);
      for (const auto& [slot, span] : uses.all()) {
        if (sparql::contains(draft_.facts[step_].binds, slot) || is_fresh_elsewhere({slot, span})) continue;
        check_filter_read({slot, span}, uses.bound.contains(slot));
      }
    }
  }

 private:
  // The other positive steps that bind a variable, by how they stand to this one.
  struct Binders {
    std::vector<std::size_t> before, unordered, other_branch, later;
  };

  [[nodiscard]] Binders binders(Slot slot) const {
    Binders found;
    for (const std::size_t other : binders_of(draft_, slot)) {
      if (other == step_ || steps_[other].negated) continue;
      if (draft_.relation(step_, other) == PatternNode::Op::kOr) {
        found.other_branch.push_back(other);
      } else if (other > step_) {
        found.later.push_back(other);
      } else {
        (draft_.are_unordered(step_, other) ? found.unordered : found.before).push_back(other);
      }
    }
    return found;
  }

  bool is_fresh_elsewhere(const syntax::Variable& variable) {
    for (const std::size_t other : binders_of(draft_, variable.value)) {
      if (other == step_ || !draft_.is_fresh(other, variable.value)) continue;
      const std::string name = name_of(draft_, variable.value);
      draft_.context.error(
          variable.span,
          fmt::format("{} is fresh in each repetition of '{}', so no other block can have it", name,
                      steps_[other].alias),
          fmt::format("write SAME {} after that repetition, or rename the variable", name));
      return true;
    }
    return false;
  }

  // An expression inside the block reads what the block does not bind.
  void check_nested_read(const syntax::Variable& variable) {
    const Binders found = binders(variable.value);
    const auto& earlier = found.before.empty() ? found.unordered : found.before;
    if (earlier.empty()) return report_absent(variable, found);
    const auto report = found.before.empty() ? &Context::error : &Context::warning;
    (draft_.context.*report)(
        variable.span,
        fmt::format("{} of '{}' is unbound here, since only a top-level FILTER sees other blocks' variables",
                    name_of(draft_, variable.value), steps_[earlier.front()].alias),
        "move the test to a FILTER directly inside the step's braces");
  }

  // `is_local`: an EXISTS of the filter binds it, if no block does.
  void check_filter_read(const syntax::Variable& variable, bool is_local) {
    const Binders found = binders(variable.value);
    if (!found.before.empty()) return;
    if (found.unordered.empty()) {
      if (!is_local || !found.later.empty()) report_absent(variable, found);
      return;
    }
    if (!std::ranges::all_of(found.unordered, [this](std::size_t other) { return steps_[other].repeated; }))
      return;
    draft_.context.error(variable.span,
                         fmt::format("across AND or SIM, a filter cannot read {} of the repeated step '{}'",
                                     name_of(draft_, variable.value), steps_[found.unordered.front()].alias),
                         "bind it in this block too, or test it in HAVING");
  }

  // No step that can come before this one binds it.
  void report_absent(const syntax::Variable& variable, const Binders& found) {
    const std::string name = name_of(draft_, variable.value);
    if (!found.later.empty()) {
      const std::string& alias = steps_[found.later.front()].alias;
      draft_.context.error(
          variable.span, fmt::format("{} is bound only by '{}', which is written later", name, alias),
          fmt::format("move the test to the block of '{}', or bind {} here too", alias, name));
    } else if (!found.other_branch.empty()) {
      const std::size_t other = found.other_branch.front();
      const auto report = other < step_ ? &Context::warning : &Context::error;
      (draft_.context.*report)(
          variable.span,
          fmt::format("{} is bound only by '{}', in another branch of the OR", name, steps_[other].alias),
          "a match takes one branch, so bind it in this one too");
    } else {
      report_unbound(draft_, variable);
    }
  }

  Draft& draft_;
  std::vector<Step>& steps_;
  std::size_t step_;
};

void bind_same(Draft& draft, std::size_t index) {
  Step& step = draft.event.steps[index];
  if (!step.repeated) return;
  const Slots mentioned = sparql::mentioned(sparql::make_filter(step.block.body, step.block.filters));
  for (const auto& [slot, span] : draft.facts[index].same) {
    if (sparql::contains(draft.facts[index].binds, slot)) {
      step.same = sparql::united(step.same, {slot});
    } else if (!sparql::contains(mentioned, slot)) {
      std::vector<std::string> names;
      for (const Slot bound : draft.facts[index].binds) names.push_back(name_of(draft, bound));
      draft.context.error(
          span, fmt::format("the block of '{}' has no {}", step.alias, name_of(draft, slot)),
          suggestion(name_of(draft, slot), names, "SAME lists variables of the step's own block"));
    }
  }
}

}  // namespace

void bind_variables(Draft& draft) {
  const std::size_t count = draft.event.steps.size();
  for (std::size_t step = 0; step < count; ++step) {
    Slots& binds = draft.facts[step].binds = sparql::in_scope(draft.event.steps[step].block.body);
    std::erase_if(binds, [&](Slot slot) { return draft.event.variables[slot].role != Role::kNamed; });
    bind_same(draft, step);
  }
  for (std::size_t step = 0; step < count; ++step) BlockChecker(draft, step).check();
}

void warn_of_shared_variables(Draft& draft) {
  std::vector<Step>& steps = draft.event.steps;
  for (std::size_t later = 0; later < steps.size(); ++later) {
    if (steps[later].negated) continue;
    const Uses uses = uses_in(steps[later].block.body, draft.event.variables);
    for (const Slot slot : draft.facts[later].binds) {
      for (const std::size_t earlier : binders_of(draft, slot)) {
        if (earlier >= later || steps[earlier].negated ||
            draft.relation(earlier, later) == PatternNode::Op::kOr)
          continue;
        return draft.context.warning(
            uses.bound.at(slot),
            fmt::format("'{}' and '{}' share {}, and the default policy NEXT commits to the first candidate",
                        steps[earlier].alias, steps[later].alias, name_of(draft, slot)),
            "write MATCH ALL for every combination, or MATCH NEXT if the first is what you want");
      }
    }
  }
}

bool check_visible_in_match(Draft& draft, const syntax::Variable& variable) {
  const auto is_positive = [&](std::size_t step) { return !draft.event.steps[step].negated; };
  if (std::ranges::any_of(binders_of(draft, variable.value), is_positive)) return true;
  report_unbound(draft, variable);
  return false;
}

}  // namespace semcep::patterns::binder
