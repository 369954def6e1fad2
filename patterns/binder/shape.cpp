// From the operands as they are written to the steps and the tree of operators.
#include <algorithm>

#include <fmt/core.h>

#include "patterns/automaton.h"
#include "patterns/binder/definitions.h"
#include "patterns/binder/draft.h"

namespace semcep::patterns::binder {
namespace {

using Op = PatternNode::Op;
using sparql::Pattern;

// Gives the block hidden variables that no other has.
sparql::Block with_own_hidden_variables(Draft& draft, sparql::Block block) {
  std::map<Slot, Slot> renamed;
  const auto rename = [&](Slot& slot) {
    if (draft.event.variables[slot].role != sparql::Variable::Role::kHidden) return;
    if (!renamed.contains(slot)) renamed[slot] = draft.add_variable(draft.event.variables[slot]);
    slot = renamed[slot];
  };
  sparql::for_each_slot(block.body, rename);
  for (sparql::Expression& filter : block.filters) sparql::for_each_slot(filter, rename);
  return block;
}

void merge(sparql::Block& block, sparql::Block more) {
  std::ranges::move(more.filters, std::back_inserter(block.filters));
  if (block.span.end == 0) block.span = more.span;
  Pattern& body = block.body;
  const auto is_empty = [](const Pattern& part) {
    return part.op == Pattern::Op::kBgp && part.triples.empty();
  };
  if (is_empty(more.body)) return;
  if (is_empty(body)) {
    body = std::move(more.body);
  } else if (body.op == Pattern::Op::kBgp && more.body.op == Pattern::Op::kBgp) {
    std::ranges::move(more.body.triples, std::back_inserter(body.triples));
  } else {
    if (body.op != Pattern::Op::kJoin)
      body = {.op = Pattern::Op::kJoin, .children = {body}, .span = body.span};
    body.children.push_back(std::move(more.body));
  }
}

class ShapeBinder {
 public:
  explicit ShapeBinder(Draft& draft) : draft_(draft), context_(draft.context), steps_(draft.event.steps) {}

  PatternNode pattern(std::vector<syntax::Operand>& operands) {
    PatternNode root = group(operands);
    refuse_negation(root);
    return root;
  }

 private:
  PatternNode group(std::vector<syntax::Operand>& operands) {
    if (operands.size() == 1) return operand(operands.front());
    PatternNode node{.op = operands[1].joint->value};
    groups_.push_back({group_count_++, node.op});
    bool has_event = false;
    for (syntax::Operand& written : operands) {
      PatternNode& next = node.operands.emplace_back(operand(written));
      if (written.link) next.link = link(*written.link, has_event);
      has_event = has_event || !may_be_empty(next, steps_);
    }
    groups_.pop_back();
    if (has_one_operator(operands)) check_negations(node);
    return node;
  }

  bool has_one_operator(const std::vector<syntax::Operand>& operands) {
    const auto& first = *operands[1].joint;
    const auto other = std::ranges::find_if(operands, [&](const syntax::Operand& each) {
      return each.joint && each.joint->value != first.value;
    });
    if (other == operands.end()) return true;
    const std::string one = context_.text(first.span);
    const std::string two = context_.text(other->joint->span);
    context_.error(other->joint->span, fmt::format("{} beside {} needs parentheses", two, one),
                   fmt::format("write (A {0} B) {1} C, or A {0} (B {1} C)", one, two));
    return false;
  }

  PatternNode operand(syntax::Operand& written) {
    if (written.step) return {.step = step(*written.step, written.negated)};
    PatternNode node = group(written.group);
    if (!written.window) return node;
    refuse_negation(node);
    const model::Duration length = duration(*written.window);
    node.window = std::min(length, node.window.value_or(length));
    return node;
  }

  model::Duration duration(const syntax::Window& window) {
    if (!window.counts_events) return context_.duration(window.length).value_or(0);
    context_.error(window.span, "only the outer window can count events", "write a duration here");
    return 0;
  }

  model::Duration link(const syntax::Window& window, bool follows_event) {
    if (!follows_event) {
      context_.error(window.span, "there may be no event before this SEQ to measure from",
                     "put an operand before it that is neither optional nor a NOT, or use ( ... WITHIN d)");
    }
    return duration(window);
  }

  [[nodiscard]] bool is_negated(const PatternNode& node) const {
    return node.op == Op::kStep && steps_[node.step].negated;
  }

  void check_negations(const PatternNode& node) {
    const bool takes_negation = node.op == Op::kSeq || node.op == Op::kAnd;
    if (takes_negation &&
        !std::ranges::all_of(node.operands, [this](auto& each) { return is_negated(each); }))
      return;
    for (const PatternNode& each : node.operands) refuse_negation(each);
  }

  void refuse_negation(const PatternNode& node) {
    if (!is_negated(node)) return;
    context_.error(steps_[node.step].span,
                   "NOT must stand in a SEQ or an AND that also has a positive operand",
                   "say from which event the absence is measured, as in A SEQ NOT X");
  }

  std::size_t step(syntax::Step& written, bool negated) {
    const syntax::Name& alias = written.alias ? *written.alias : written.source;
    const std::optional<Source> source = bind_source(context_, written.source);
    check_alias(alias);
    Step bound{.alias = alias.value,
               .source = source.value_or(Source{}),
               .block = with_own_hidden_variables(draft_, std::move(written.block)),
               .negated = negated,
               .span = written.span};
    if (written.repetition) {
      repeat(bound, *written.repetition);
    } else if (!written.same.empty()) {
      context_.error(written.same.front().span, "SAME is for a repeated step",
                     "leave it out: equal variables join the steps anyway");
    }
    steps_.push_back(std::move(bound));
    draft_.facts.push_back({written.source, source.has_value(), alias.span, groups_, written.same});
    return steps_.size() - 1;
  }

  void check_alias(const syntax::Name& alias) {
    const std::vector<std::size_t> earlier = draft_.steps_of(alias.value);
    if (earlier.empty()) return;
    if (groups_.back().op == Op::kOr && groups_.back().id == draft_.facts[earlier.front()].groups.back().id)
      return;
    context_.error(alias.span, fmt::format("two steps are called '{}'", alias.value),
                   "give each its own alias with AS; only the steps of one OR may share one");
  }

  void repeat(Step& step, const syntax::Repetition& written) {
    if (step.negated) {
      return context_.error(written.span, "a step after NOT cannot be repeated",
                            "one event is enough to rule a match out, so leave out the repetition");
    }
    step.repeated = true;
    const bool is_exact = !written.open && !written.most;
    step.least = context_.count(written.least, is_exact ? 1 : 0).value_or(1);
    step.most = written.open ? Step::kUnlimited : step.least;
    if (!written.most) return;
    step.most = context_.count(*written.most, 1).value_or(step.least);
    if (step.most < step.least) {
      context_.error(written.span,
                     fmt::format("no count is at least {} and at most {}", step.least, step.most),
                     "the smaller count comes first");
    }
  }

  Draft& draft_;
  Context& context_;
  std::vector<Step>& steps_;
  std::vector<Draft::Group> groups_;  // around the operand at hand
  std::size_t group_count_ = 0;
};

std::size_t steps_in(const std::vector<syntax::Operand>& operands) {
  std::size_t count = 0;
  for (const syntax::Operand& operand : operands) count += operand.step ? 1 : steps_in(operand.group);
  return count;
}

}  // namespace

bool bind_shape(Draft& draft, std::vector<syntax::Operand>& pattern) {
  if (steps_in(pattern) > kMaxSteps) {
    draft.context.error(draft.event.span, fmt::format("this pattern has more than {} steps", kMaxSteps),
                        "split it into several events");
    return false;
  }
  draft.event.pattern = ShapeBinder(draft).pattern(pattern);
  return true;
}

void add_conditions(Draft& draft, const std::vector<syntax::Condition>& conditions) {
  for (const auto& [alias, block] : conditions) {
    const std::vector<std::size_t> steps = draft.steps_of(alias.value);
    if (steps.empty()) {
      draft.context.error(
          alias.span, fmt::format("no step is called '{}'", alias.value),
          suggestion(alias.value, draft.aliases(), "IF names a step of the pattern by its alias"));
    }
    for (const std::size_t step : steps)
      merge(draft.event.steps[step].block, with_own_hidden_variables(draft, block));
  }
}

}  // namespace semcep::patterns::binder
