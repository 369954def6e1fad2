#include "reasoning/rules/writer.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "sparql/analysis.h"

namespace semcep::reasoning {
namespace {

using patterns::RuleWindow;
using patterns::Test;
using sparql::Expression;
using sparql::Function;
using sparql::Node;
using sparql::Slot;
using Op = RuleWindow::Op;
using Nodes = std::vector<Node>;

// In the order of Memory::Kind.
constexpr std::array kMemoryNames{"recently", "unbroken", "earlier", "since", "before", "reached"};

Nodes with(Nodes nodes, Node last) {
  nodes.push_back(last);
  return nodes;
}

Expression minus(Node node, std::int64_t count) {
  return sparql::make_call(Function::kSubtract, {sparql::make_variable(node.slot),
                                                 sparql::make_constant(model::Value::integer(count))});
}

std::string name_of(const std::string& subject, RuleWindow window) {
  if (window.op == Op::kNone) return subject;
  const char* op = window.op == Op::kAlways ? " always" : window.op == Op::kAt ? " at" : "";
  return fmt::format("{}{} [{}{}]", subject, op, window.length, window.counts_events ? " #" : "");
}

Goal goal_of(const Subject& subject, Nodes arguments) {
  return {.relation = subject.relation, .arguments = std::move(arguments), .is_bridge = subject.is_bridge};
}

}  // namespace

Nodes first_variables(std::size_t count) {
  Nodes nodes(count);
  for (Slot slot = 0; slot < count; ++slot) nodes[slot].slot = slot;
  return nodes;
}

Goal fact_goal(RelationId relation, Nodes arguments, bool negated) {
  return {.relation = relation, .arguments = std::move(arguments), .negated = negated};
}

Writer::Writer() {
  for (const auto& [name, arity] :
       {std::pair("the point", 1U), {"the first point", 1U}, {"the start", 0U}, {"being idle", 0U}})
    relation({.name = name, .arity = arity, .is_small = true});
  derived("constraints", 0);
}

std::pair<RelationId, bool> Writer::relation(RelationSpec spec) {
  const auto [known, is_new] = ids_.try_emplace(spec.name, program.relations.size());
  if (is_new) program.relations.push_back(std::move(spec));
  return {known->second, is_new};
}

void Writer::add(RelationId head, Nodes arguments, std::vector<Goal> goals, std::vector<Test> tests) {
  Clause clause{head, std::move(arguments), std::move(goals), std::move(tests)};
  const auto widen = [&](Slot slot) {
    if (slot != sparql::kNoSlot) clause.width = std::max<std::size_t>(clause.width, slot + 1);
  };
  for (const Goal& goal : clause.goals) {
    for (const Node& node : goal.arguments) widen(node.slot);
    program.relations[head].follows_clock |=
        goal.kind == Goal::Kind::kFact && goal.relation == PlainProgram::kNow;
  }
  for (const Test& test : clause.tests) widen(test.target);
  program.clauses.push_back(std::move(clause));
}

RelationId Writer::memory(Memory::Kind kind, const Subject& subject, std::int64_t length) {
  const std::size_t watched = arity_of(subject.relation);
  const bool has_point = kind == Memory::Kind::kDated || kind == Memory::Kind::kSince;
  const auto [id, is_new] = relation({fmt::format("{} {} {}", program.relations[subject.relation].name,
                                                  kMemoryNames.at(static_cast<std::size_t>(kind)), length),
                                      kind == Memory::Kind::kReached ? 1 : watched + (has_point ? 1 : 0)});
  if (is_new) program.memories.push_back({kind, subject.relation, id, length});
  return id;
}

void Writer::add_dated(RelationId head, RelationId dated, std::int64_t length) {
  const Nodes all = first_variables(arity_of(dated));
  const Nodes arguments = first_variables(arity_of(head));
  program.relations[dated].follows_clock = true;
  add(head, arguments,
      {fact_goal(dated, all), {.kind = Goal::Kind::kLive, .arguments = {all.back()}, .length = length}});
  add(head, arguments,
      {fact_goal(dated, all),
       fact_goal(memory(Memory::Kind::kReached, {.relation = dated}, length), {all.back()})});
}

RelationId Writer::window(const Subject& subject, RuleWindow window) {
  if (window.op == Op::kNone) return subject.relation;
  const Nodes x = first_variables(arity_of(subject.relation));
  const Node point{static_cast<Slot>(x.size())};
  const auto [id, is_new] =
      relation({name_of(subject.name, window), x.size() + (window.op == Op::kAt ? 1 : 0), true});
  if (!is_new) return id;
  if (window.op == Op::kAlways) {
    add_always(id, subject, window.length);
    return id;
  }
  const Nodes arguments = window.op == Op::kAt ? with(x, point) : x;
  add(id, arguments,
      window.op == Op::kAt ? std::vector{goal_of(subject, x), fact_goal(PlainProgram::kNow, {point})}
                           : std::vector{goal_of(subject, x)});
  if (window.length == 0) return id;
  const RelationId past =
      memory(window.op == Op::kAt ? Memory::Kind::kDated : Memory::Kind::kRecent, subject, window.length);
  add(id, arguments, {fact_goal(past, arguments)});
  if (subject.dated) add_dated(id, *subject.dated, window.length);
  return id;
}

void Writer::add_always(RelationId head, const Subject& subject, std::int64_t length) {
  const Nodes x = first_variables(arity_of(head));
  const Goal holds = goal_of(subject, x);
  if (length == 0) return add(head, x, {holds});
  if (!subject.dated) {
    add(head, x, {holds, fact_goal(PlainProgram::kFirst, {})});
    return add(head, x, {holds, fact_goal(memory(Memory::Kind::kUnbroken, subject, length), x)});
  }
  // What is concluded for earlier points may close the gaps. chain(X, S): it holds at all points from S on.
  const Node start{static_cast<Slot>(x.size())};
  const Node other{start.slot + 1};
  const RelationId chain = derived(program.relations[head].name + " from", x.size() + 1);
  add(chain, with(x, start), {holds, fact_goal(memory(Memory::Kind::kSince, subject, 0), with(x, start))});
  add(chain, with(x, start),
      {holds, fact_goal(PlainProgram::kNow, {start}),
       fact_goal(memory(Memory::Kind::kBefore, subject, 0), x, true)});
  add_steps_back(chain, window(subject, {Op::kAt, length}));
  const Goal covers = fact_goal(chain, with(x, start));
  add(head, x, {covers, fact_goal(PlainProgram::kStart, {start})});
  add(head, x, {covers, fact_goal(PlainProgram::kNow, {other})},
      {{Test::Kind::kCompare,
        {sparql::make_variable(start.slot), minus(other, length)},
        Function::kLessOrEqual}});
}

void Writer::add_steps_back(RelationId chain, RelationId at) {
  const Nodes x = first_variables(arity_of(chain) - 1);
  const Node start{static_cast<Slot>(x.size())};
  const Node earlier{start.slot + 1};
  add(chain, with(x, earlier), {fact_goal(chain, with(x, start)), fact_goal(at, with(x, earlier))},
      {{Test::Kind::kAssign, {minus(start, 1)}, {}, earlier.slot},
       {Test::Kind::kAssign, {minus(earlier, -1)}, {}, start.slot}});
}

RelationId Writer::inlet(Inlet inlet, const std::string& name) {
  const auto [id, is_new] = relation({name, inlet.predicate->arity + static_cast<std::size_t>(inlet.kind)});
  inlet.relation = id;
  if (is_new) program.inlets.push_back(inlet);
  return id;
}

RelationId Writer::oldest_of(std::size_t context, std::int64_t length) {
  const std::string name = fmt::format("the last {} events of context {}", length, context + 1);
  const auto [oldest, is_new] = relation({.name = "the start of " + name, .arity = 1, .is_small = true});
  if (is_new) program.count_windows.push_back({context, length, relation({name, 2}).first, oldest});
  return oldest;
}

RelationId Writer::window_of_events(const patterns::Predicate& predicate, std::size_t context,
                                    const std::string& name, RuleWindow window) {
  if (!window.counts_events) {
    if (window.op == Op::kAlways)
      return this->window({name, window_of_events(predicate, context, name, {})}, window);
    return inlet({&predicate, context, window.op == Op::kAt ? Inlet::Kind::kDated : Inlet::Kind::kPlain, 0,
                  window.length},
                 name_of(name, window));
  }
  const Nodes x = first_variables(predicate.arity);
  const Node point{static_cast<Slot>(x.size())};
  const RelationId oldest = oldest_of(context, window.length);
  const auto [id, is_new] =
      relation({name_of(name, window), x.size() + (window.op == Op::kAt ? 1 : 0), true});
  if (!is_new) return id;
  if (window.op != Op::kAlways) {
    const RelationId counted = inlet({&predicate, context, Inlet::Kind::kCounted, 0, window.length},
                                     fmt::format("{} among the last {}", name, window.length));
    add(id, first_variables(arity_of(id)), {fact_goal(counted, first_variables(x.size() + 2))});
    return id;
  }
  const RelationId at = window_of_events(predicate, context, name, {Op::kAt, window.length, true});
  const RelationId chain = derived(name_of(name, window) + " from", x.size() + 1);
  add(chain, with(x, point), {fact_goal(at, with(x, point)), fact_goal(PlainProgram::kNow, {point})});
  add_steps_back(chain, at);
  add(id, x, {fact_goal(chain, with(x, point)), fact_goal(oldest, {point})});
  return id;
}

}  // namespace semcep::reasoning
