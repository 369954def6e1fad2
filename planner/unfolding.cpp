#include "planner/unfolding.h"

#include <algorithm>

#include <fmt/format.h>

#include "planner/unfolding/assembly.h"
#include "planner/unfolding/rewriter.h"

namespace semcep::planner {
namespace {

using namespace unfolding;
using patterns::Condition;

// How many triples a fact may have. Short ones are found quickly, and mostly do.
constexpr std::size_t kShortFacts = 2;
constexpr std::size_t kLongFacts = 10;

struct OpenRecursion : Obstacle {
  using Obstacle::Obstacle;
};

constexpr const char* kAllNodes = "a path that may be empty has no end that a triple binds";

// Lends the unfolding's slots those of the statement.
class Slotting {
 public:
  Slotting(const Condition& condition, const model::Schema& schema, sparql::Variables& variables)
      : condition_(condition), schema_(schema), variables_(variables), inputs_(condition.inputs) {}

  // The attributes that the block names.
  [[nodiscard]] Conjunction given() const {
    Conjunction given{.first_own = columns()};
    for (const Condition::Input& input : condition_.inputs)
      given.terms[input.slot] = {.slot = column_of(input)};
    return given;
  }

  Condition condition_of(Alternative alternative) {
    const auto rename = [this](Slot& slot) {
      slot = slot < columns() ? input(slot) : variable(slot - columns());
    };
    sparql::for_each_slot(alternative.body, rename);
    for (Expression& filter : alternative.filters) sparql::for_each_slot(filter, rename);
    return {condition_.source,  inputs_,          std::move(alternative.body), std::move(alternative.filters),
            condition_.outputs, condition_.joined};
  }

 private:
  [[nodiscard]] Slot columns() const { return static_cast<Slot>(schema_.attributes.size() + 1); }
  [[nodiscard]] Slot column_of(const Condition::Input& input) const {
    return static_cast<Slot>(input.attribute.value_or(schema_.attributes.size()));
  }

  Slot add(std::string name, sparql::Variable::Role role) {
    variables_.push_back({std::move(name), role});
    return static_cast<Slot>(variables_.size() - 1);
  }

  Slot input(Slot column) {
    const auto known =
        std::ranges::find(inputs_, column, [this](const auto& each) { return column_of(each); });
    if (known != inputs_.end()) return known->slot;
    const std::string name = fmt::format("{}.{}", schema_.name, schema_.attributes[column].name);
    inputs_.push_back({add(name, sparql::Variable::Role::kParameter), column});
    return inputs_.back().slot;
  }

  Slot variable(std::size_t number) {
    if (number < condition_.outputs.size()) return condition_.outputs[number];
    number -= condition_.outputs.size();
    while (hidden_.size() <= number) hidden_.push_back(add("", sparql::Variable::Role::kHidden));
    return hidden_[number];
  }

  const Condition& condition_;
  const model::Schema& schema_;
  sparql::Variables& variables_;
  std::vector<Condition::Input> inputs_;
  std::vector<Slot> hidden_;
};

// Keeps the outputs alone, by their numbers.
void project(Conjunction& conjunction, const sparql::Slots& outputs, const sparql::Variables& variables,
             const Context& context) {
  const auto terms = std::exchange(conjunction.terms, {});
  const auto computed = std::exchange(conjunction.computed, {});
  for (Slot number = 0; number < outputs.size(); ++number) {
    const Slot slot = outputs[number];
    if (computed.contains(slot)) conjunction.computed.emplace(number, computed.at(slot));
    if (!terms.contains(slot)) continue;
    if (context.is_new(terms.at(slot)))
      throw Obstacle(fmt::format("?{} may be one of the event's own nodes", variables[slot].name));
    conjunction.terms.emplace(number, terms.at(slot));
  }
}

std::vector<Condition> alternatives_of(const Condition& condition, const patterns::Stream& stream,
                                       sparql::Variables& variables, const std::vector<sparql::Rule>& rules,
                                       model::TermTable& terms, std::size_t most_triples) {
  Context context(stream, terms);
  const Pattern block = sparql::make_filter(condition.body, condition.filters);
  PathRules paths;
  std::vector<TriplePattern> goals;
  for (const std::vector<TriplePattern>& triples : default_graph_parts(block)) {
    for (const TriplePattern& triple : triples) goals.push_back(paths.goal_of(triple));
  }
  RuleIndex index(context.type);
  for (const sparql::Rule& rule : rules) index.add(rule);
  for (const sparql::Rule& rule : paths.rules()) index.add(rule);
  const EventFacts facts(stream, goals, index, most_triples, context);
  const Containment containment(index, context);
  Rewriter rewriter(block, condition.outputs, facts, paths, containment, context);

  Slotting slotting(condition, stream.schema, variables);
  const Conjunction given = slotting.given();
  const bool reads_event = rewriter.reads_event(block, given);
  if (ranges_over_all_nodes(block, keys_of(given.terms), !reads_event)) throw Obstacle(kAllNodes);
  if (!reads_event) return {condition};

  Union found = rewriter.rewrite(block, given);
  for (Conjunction& conjunction : found) project(conjunction, condition.outputs, variables, context);
  std::vector<Alternative> assembled =
      assemble(containment.minimized(std::move(found)), condition.outputs.size(), context);
  for (const Alternative& alternative : assembled) {
    const Pattern whole = sparql::make_filter(alternative.body, alternative.filters);
    if (const std::optional<std::string> axiom = facts.open_recursion_in(whole))
      throw OpenRecursion(fmt::format("recursion runs through the event's triples, by {}", *axiom));
    if (context.mentions_new(whole))
      throw Obstacle("an expression computes with one of the event's own nodes");
  }
  std::vector<Condition> alternatives;
  alternatives.reserve(assembled.size());
  for (Alternative& alternative : assembled)
    alternatives.push_back(slotting.condition_of(std::move(alternative)));
  return alternatives;
}

}  // namespace

Unfolding unfold(const Condition& condition, const patterns::Stream& stream, sparql::Variables& variables,
                 const std::vector<sparql::Rule>& rules, model::TermTable& terms) {
  std::string reason;
  for (const std::size_t most_triples : {kShortFacts, kLongFacts}) {
    try {
      return {.alternatives = alternatives_of(condition, stream, variables, rules, terms, most_triples)};
    } catch (const OpenRecursion& recursion) {
      reason = recursion.what();
    } catch (const Obstacle& obstacle) {
      return {.obstacle = reason.empty() ? obstacle.what() : reason};
    }
  }
  return {.obstacle = reason};
}

}  // namespace semcep::planner
