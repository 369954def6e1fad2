#include "reasoning/rules/lowering.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "reasoning/rules/operations.h"
#include "reasoning/rules/writer.h"
#include "sparql/analysis.h"

namespace semcep::reasoning {
namespace {

using patterns::Predicate;
using patterns::Rule;
using patterns::RuleContext;
using patterns::Test;
using sparql::Node;
using Effect = Rule::Effect;
using Origin = Predicate::Origin;
using Nodes = std::vector<Node>;

bool is_operation(const Rule& rule) { return rule.effect >= Effect::kAdd; }

Nodes nodes_of(const patterns::Atom& atom) {
  Nodes nodes = atom.arguments;
  if (atom.time) nodes.push_back(*atom.time);
  return nodes;
}

// The relations of all contexts' predicates.
class Beliefs {
 public:
  Beliefs(const patterns::Rules& rules, Writer& writer) : rules_(rules), writer_(writer) {}

  [[nodiscard]] std::string name_of(std::size_t context, std::size_t number) const {
    const Predicate& predicate = rules_.contexts[context].predicates[number];
    const std::string own = rules_.contexts.size() > 1 ? rules_.contexts[context].name + ": " : "";
    return own + (predicate.other.empty() ? "" : predicate.other + "::") + predicate.signature();
  }

  RelationId events_of(std::size_t context, std::size_t number, patterns::RuleWindow window) {
    return writer_.window_of_events(rules_.contexts[context].predicates[number], context,
                                    "event " + name_of(context, number), window);
  }

  // Whether it is what its events bring, and no more.
  [[nodiscard]] static bool is_input(const Predicate& predicate) {
    return (predicate.origin == Origin::kEvents || predicate.origin == Origin::kEventTriples) &&
           !predicate.is_concluded && !predicate.is_stored;
  }

  RelationId of(std::size_t context, std::size_t number) {
    const Predicate& predicate = rules_.contexts[context].predicates[number];
    if (is_input(predicate)) return events_of(context, number, {});
    return writer_.relation({name_of(context, number), predicate.arity, true, true}).first;
  }

 private:
  const patterns::Rules& rules_;
  Writer& writer_;
};

class ContextLowering {
 public:
  // `together` has the contexts that it reads directly.
  ContextLowering(const patterns::Rules& rules, std::size_t number,
                  std::map<std::string, std::size_t> together, Writer& writer)
      : rules_(rules),
        context_(rules.contexts[number]),
        number_(number),
        together_(std::move(together)),
        writer_(writer),
        beliefs_(rules, writer) {}

  void lower() {
    const std::size_t first = clauses().size();
    for (std::size_t predicate = 0; predicate < context_.predicates.size(); ++predicate)
      add_predicate(predicate);
    for (const Rule& rule : context_.rules) add_rule(rule);
    if (!stored_.empty()) let_operations_see_the_past(writer_, first, stored_, operations_);
  }

 private:
  std::vector<Clause>& clauses() { return writer_.program.clauses; }
  [[nodiscard]] std::string name_of(std::size_t predicate) const {
    return beliefs_.name_of(number_, predicate);
  }

  RelationId part_of(std::size_t predicate, std::string_view part, std::size_t arity) {
    return writer_.derived(fmt::format("{} {}", name_of(predicate), part), arity);
  }
  RelationId dated(std::size_t predicate) {
    return part_of(predicate, "for a point", context_.predicates[predicate].arity + 1);
  }

  void add_predicate(std::size_t number) {
    const Predicate& predicate = context_.predicates[number];
    if ((predicate.origin != Origin::kOwn && predicate.origin != Origin::kEvents) ||
        Beliefs::is_input(predicate))
      return;
    const RelationId belief = beliefs_.of(number_, number);
    const Nodes x = first_variables(predicate.arity);
    if (predicate.origin == Origin::kEvents)
      writer_.add(belief, x, {fact_goal(beliefs_.events_of(number_, number, {}), x)});
    if (predicate.is_dated) writer_.add_dated(belief, dated(number), 0);
    if (!predicate.is_stored) return;

    const RelationId stored = part_of(number, "stored", x.size());
    const RelationId old = part_of(number, "stored so far", x.size());
    const RelationId updated = part_of(number, "updated", x.size());
    const Nodes key = first_variables(x.empty() ? 0 : x.size() - 1);
    const RelationId replaced = part_of(number, "replaced", key.size());
    stored_[stored] = old;
    const RelationId before = writer_.memory(Memory::Kind::kBefore, {.relation = stored}, 0);
    writer_.program.stored.emplace_back(stored, old);
    writer_.add(old, x, {fact_goal(before, x)});
    writer_.add(replaced, key, {fact_goal(updated, x)});
    writer_.add(stored, x,
                {fact_goal(old, x), fact_goal(part_of(number, "removed", x.size()), x, true),
                 fact_goal(replaced, key, true)});
    for (const RelationId added : {part_of(number, "added", x.size()), updated})
      writer_.add(stored, x, {fact_goal(added, x)});
    writer_.add(belief, x, {fact_goal(stored, x)});
  }

  Subject subject_of(std::size_t number) {
    const Predicate& predicate = context_.predicates[number];
    if (predicate.origin != Origin::kContext) {
      return {name_of(number), beliefs_.of(number_, number), false,
              predicate.is_dated ? std::optional(dated(number)) : std::nullopt};
    }
    if (const auto other = together_.find(predicate.other); other != together_.end())
      return {
          name_of(number),
          beliefs_.of(other->second, *rules_.contexts[other->second].find(predicate.name, predicate.arity)),
          true};
    const auto [relation, is_new] = writer_.relation({name_of(number), predicate.arity});
    if (is_new)
      writer_.program.imports.push_back({&predicate, relation, context_.delay_from(predicate.other)});
    return {name_of(number), relation};
  }

  Goal goal_of(const patterns::Literal& literal, const Rule& rule) {
    const std::size_t number = literal.atom.predicate;
    const Predicate& predicate = context_.predicates[number];
    Goal goal = fact_goal(PlainProgram::kNow, nodes_of(literal.atom), literal.negated);
    if (predicate.origin == Origin::kKnowledge) {
      goal.kind = Goal::Kind::kKnown;
      goal.source = predicate.other;
      return goal;
    }
    if (predicate.origin == Origin::kClock) {
      writer_.program.reads_every_point = true;
    } else if (Beliefs::is_input(predicate)) {
      goal.relation = beliefs_.events_of(number_, number, literal.window);
    } else {
      const Subject subject = subject_of(number);
      goal.relation = writer_.window(subject, literal.window);
      goal.is_bridge = subject.is_bridge && goal.relation == subject.relation;
    }
    return goal.negated ? without_wildcards(std::move(goal), rule) : goal;
  }

  Goal without_wildcards(Goal goal, const Rule& rule) {
    const Nodes all = first_variables(goal.arguments.size());
    Nodes kept;
    Nodes given;
    std::string shape;
    for (std::size_t place = 0; place < all.size(); ++place) {
      const Node& node = goal.arguments[place];
      const bool is_wild = node.is_variable() && rule.variables[node.slot].name == "_";
      shape += is_wild ? '_' : 'x';
      if (is_wild) continue;
      kept.push_back(all[place]);
      given.push_back(node);
    }
    if (kept.size() == all.size()) return goal;
    const std::string name =
        fmt::format("{} as {} in {}", writer_.program.relations[goal.relation].name, shape, number_ + 1);
    const auto [projection, is_new] = writer_.relation({name, kept.size(), true});
    if (is_new)
      writer_.add(projection, kept,
                  {{.relation = goal.relation, .arguments = all, .is_bridge = goal.is_bridge}});
    return fact_goal(projection, given, true);
  }

  RelationId head_of(const Rule& rule) {
    if (!rule.head) return PlainProgram::kViolated;
    const std::size_t number = rule.head->predicate;
    const Predicate& predicate = context_.predicates[number];
    if (!is_operation(rule)) return rule.head->time ? dated(number) : beliefs_.of(number_, number);
    const char* part = rule.effect == Effect::kAdd      ? "added"
                       : rule.effect == Effect::kRemove ? "removed"
                                                        : "updated";
    const RelationId relation = part_of(number, part, predicate.arity);
    if (operations_.insert(relation).second && predicate.origin == Origin::kKnowledge)
      writer_.program.store_changes.push_back({predicate.other, rule.effect, relation});
    return relation;
  }

  void add_rule(const Rule& rule) {
    std::vector<Goal> goals;
    goals.reserve(rule.literals.size() + 1);
    for (const patterns::Literal& literal : rule.literals) goals.push_back(goal_of(literal, rule));
    if (is_operation(rule)) goals.push_back(fact_goal(PlainProgram::kIdle, {}));
    const Nodes arguments = rule.head ? nodes_of(*rule.head) : Nodes();
    if (rule.weight) return add_soft_rule(rule, arguments, std::move(goals));

    const bool is_first_content = rule.head && !rule.head->time && rule.effect == Effect::kConclude &&
                                  goals.empty() && context_.predicates[rule.head->predicate].is_stored;
    if (is_first_content) goals.push_back(fact_goal(PlainProgram::kFirst, {}));
    writer_.add(
        is_first_content ? part_of(rule.head->predicate, "stored so far", arguments.size()) : head_of(rule),
        arguments, std::move(goals), rule.tests);
    clauses().back().is_choice = rule.effect == Effect::kChoose;
  }

  // An instance is told by the variables that have names.
  void add_soft_rule(const Rule& rule, const Nodes& arguments, std::vector<Goal> goals) {
    Nodes instance = arguments;
    for (sparql::Slot slot = 0; slot < rule.variables.size(); ++slot) {
      if (rule.variables[slot].role == sparql::Variable::Role::kNamed) instance.push_back({slot});
    }
    instance.push_back({static_cast<sparql::Slot>(rule.variables.size())});
    std::vector<Test> tests = rule.tests;
    tests.push_back(
        {Test::Kind::kAssign,
         {sparql::make_call(rule.head ? sparql::Function::kPlus : sparql::Function::kNegate, {*rule.weight})},
         {},
         instance.back().slot});
    const std::string name =
        fmt::format("{}soft rule {}", rules_.contexts.size() > 1 ? context_.name + ": " : "",
                    &rule - context_.rules.data() + 1);
    const RelationId adopted =
        writer_.relation({.name = name, .arity = instance.size(), .is_derived = true, .is_weighted = true})
            .first;
    writer_.add(adopted, instance, std::move(goals), std::move(tests));
    clauses().back().is_choice = rule.head.has_value();
    if (rule.head)
      writer_.add(head_of(rule), first_variables(arguments.size()),
                  {fact_goal(adopted, first_variables(instance.size()))});
  }

  const patterns::Rules& rules_;
  const RuleContext& context_;
  std::size_t number_;
  std::map<std::string, std::size_t> together_;
  Writer& writer_;
  Beliefs beliefs_;
  std::map<RelationId, RelationId> stored_;  // each with what was stored so far
  std::set<RelationId> operations_;
};

}  // namespace

Lowered lower(const patterns::Rules& rules, const std::vector<std::size_t>& contexts, bool feedback,
              const std::vector<std::pair<std::size_t, std::size_t>>& observed) {
  Writer writer;
  for (const std::size_t reader : contexts) {
    std::map<std::string, std::size_t> together;
    for (const std::size_t other : contexts) {
      const std::string& name = rules.contexts[other].name;
      if (feedback || rules.contexts[reader].delay_from(name) == 0) together[name] = other;
    }
    ContextLowering(rules, reader, std::move(together), writer).lower();
  }
  Lowered lowered;
  for (const auto& [context, predicate] : observed)
    lowered.beliefs[{context, predicate}] = Beliefs(rules, writer).of(context, predicate);
  lowered.program = std::move(writer.program);
  return lowered;
}

}  // namespace semcep::reasoning
