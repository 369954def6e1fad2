#include "reasoning/rules/search.h"

#include <algorithm>
#include <list>

#include "sparql/analysis.h"
#include "sparql/operators.h"

namespace semcep::reasoning {
namespace {

using model::Kind;
using model::Value;
using patterns::Test;
using sparql::Function;
using sparql::Node;

constexpr int kNotYet = -1;

// As in answer set programming, any two terms have an order.
bool compares(Function op, Value left, Value right, const model::TermTable& terms) {
  if (!left.is_bound() || !right.is_bound()) return false;
  if (const Value truth = sparql::compare(op, left, right, terms); truth.is_bound())
    return truth.as_boolean();
  const int order = left == right ? 0 : std::is_lt(sparql::order(left, right, terms)) ? -1 : 1;
  return sparql::compare(op, Value::integer(order), Value::integer(0), terms).as_boolean();
}

bool is_ready(const Test& test, const std::vector<bool>& bound) {
  return std::ranges::all_of(test.operands, [&](const sparql::Expression& operand) {
    return std::ranges::all_of(sparql::mentioned(operand), [&](sparql::Slot slot) { return bound[slot]; });
  });
}

std::vector<bool> bindable_in(const Clause& clause) {
  std::vector<bool> bindable(clause.width);
  for (const Goal& goal : clause.goals) {
    for (const Node& node : goal.arguments) {
      if (node.is_variable() && !goal.negated) bindable[node.slot] = true;
    }
  }
  for (const Test& test : clause.tests) {
    if (test.target != sparql::kNoSlot) bindable[test.target] = true;
  }
  return bindable;
}

}  // namespace

void fill_in(const std::vector<Node>& terms, const Value* values, std::vector<Value>& row) {
  row.resize(terms.size());
  for (std::size_t place = 0; place < terms.size(); ++place)
    row[place] = terms[place].is_variable() ? values[terms[place].slot] : terms[place].constant;
}

Search::Search(const Clause& clause, const Stratum& stratum, const std::vector<Node>& given,
               const Goal* skipped, World& world)
    : clause_(&clause),
      world_(&world),
      is_whole_(given.empty() && skipped == nullptr),
      values_(clause.width) {
  std::vector<bool> bound(clause.width);
  const std::vector<bool> bindable = bindable_in(clause);
  given_ = match_of(given, bound);
  std::list<const Test*> tests;
  for (const Test& test : clause.tests) tests.push_back(&test);
  std::list<const Goal*> goals;
  for (const Goal& goal : clause.goals) {
    if (&goal != skipped) goals.push_back(&goal);
  }
  while (!tests.empty() || !goals.empty()) {
    const auto ready = std::ranges::find_if(tests, [&](const Test* test) { return is_ready(*test, bound); });
    if (ready != tests.end()) {
      add_test(**ready, bound);
      tests.erase(ready);
      continue;
    }
    const auto best = std::ranges::max_element(
        goals, {}, [&](const Goal* goal) { return promise_of(*goal, bound, bindable); });
    add_goal(**best, stratum, bound);
    goals.erase(best);
  }
}

// The fewer facts it is likely to meet, the more.
int Search::promise_of(const Goal& goal, const std::vector<bool>& bound,
                       const std::vector<bool>& bindable) const {
  const auto free = std::ranges::count_if(goal.arguments, [&](const Node& node) {
    return node.is_variable() && !bound[node.slot] && bindable[node.slot];
  });
  const bool joins = std::ranges::any_of(
      goal.arguments, [&](const Node& node) { return node.is_variable() && bound[node.slot]; });
  if (free > 0 && (goal.negated || goal.kind == Goal::Kind::kLive)) return kNotYet;
  const bool is_near = goal.kind != Goal::Kind::kKnown;
  if (free == 0) return is_near ? 8 : 6;
  if (is_near && world_->program.relations[goal.relation].is_small) return 7;
  if (joins) return is_near ? 5 : 4;
  return !is_near ? 0 : free < std::ssize(goal.arguments) ? 2 : 1;
}

Search::Match Search::match_of(const std::vector<Node>& terms, std::vector<bool>& bound) {
  Match match;
  const std::vector<bool> before = bound;
  for (std::size_t column = 0; column < terms.size(); ++column) {
    const Node& node = terms[column];
    if (!node.is_variable() || before[node.slot]) {
      match.key_columns.push_back(column);
      match.key.push_back(node.is_variable() ? Cell{node.slot} : Cell{.constant = node.constant});
    } else {
      (bound[node.slot] ? match.repeats : match.binds).emplace_back(column, node.slot);
      bound[node.slot] = true;
    }
  }
  return match;
}

void Search::add_goal(const Goal& goal, const Stratum& stratum, std::vector<bool>& bound) {
  Step& step = steps_.emplace_back(Step{.goal = &goal, .match = match_of(goal.arguments, bound)});
  step.key.resize(goal.kind == Goal::Kind::kKnown ? 3 : step.match.key.size());
  if (goal.kind != Goal::Kind::kFact) return;
  step.facts = &world_->facts[goal.relation];
  step.is_derived = world_->program.relations[goal.relation].is_derived;
  step.is_open = goal.negated && std::ranges::binary_search(stratum.relations, goal.relation);
}

void Search::add_test(const Test& test, std::vector<bool>& bound) {
  Step& step = steps_.emplace_back(Step{.test = &test});
  for (const sparql::Expression& operand : test.operands)
    step.operands.emplace_back(operand, world_->surroundings.terms);
  if (test.target == sparql::kNoSlot) return;
  step.has_target = bound[test.target];
  bound[test.target] = true;
}

void Search::find(const Value* row, Point until, View view, Instances& found) {
  found.width_ = values_.size();
  found.values_.clear();
  found.untils_.clear();
  for (std::size_t place = 0; place < given_.key.size(); ++place) {
    if (row[given_.key_columns[place]] != given_.key[place].constant) return;
  }
  view_ = view;
  found_ = &found;
  if (bind(given_, row)) go_on(0, until);
}

bool Search::bind(const Match& match, const Value* row) {
  for (const auto& [column, slot] : match.binds) values_[slot] = row[column];
  return std::ranges::all_of(match.repeats,
                             [&](const auto& repeat) { return values_[repeat.second] == row[repeat.first]; });
}

void Search::go_on(std::size_t step, Point until) {
  world_->count_effort();
  if (until < world_->now) return;
  if (step == steps_.size()) {
    if (found_->untils_.size() == found_->untils_.capacity())
      world_->account.require_room(2 * found_->size() * (values_.size() + 1) * sizeof(Value));
    for (const Value value : values_) found_->values_.push_back(value);
    return found_->untils_.push_back(until);
  }
  const Goal* goal = steps_[step].goal;
  if (goal == nullptr) return test(step, until);
  if (goal->kind == Goal::Kind::kFact) return probe(step, until);
  if (goal->kind == Goal::Kind::kKnown) return ask_knowledge(step, until);
  const Value point = steps_[step].match.key.front().in(values_.data());
  if (point.kind() != Kind::kInteger || point.as_integer() < world_->start ||
      point.as_integer() > world_->now)
    return;
  const Point last = later(point.as_integer(), goal->length);
  go_on(step + 1, view_ == View::kPossible && last >= world_->now ? until : std::min(until, last));
}

// At which the goal holds with this fact, which is null if it is absent.
Point Search::last_point_of(const Step& step, const Fact* fact) const {
  const Point now = world_->now;
  Point until = fact == nullptr ? kNever : view_ == View::kBefore ? fact->was : fact->until;
  if (view_ == View::kPossible && !step.is_derived && until >= now) until = kAlways;
  if (!step.goal->negated) return until;
  if (view_ == View::kBefore) return until == kNever ? kAlways : kNever;
  if (view_ == View::kPossible && (step.is_open || until == now)) return now;
  return until < now ? kAlways : kNever;
}

void Search::probe(std::size_t number, Point until) {
  Step& step = steps_[number];
  Facts& facts = *step.facts;
  for (std::size_t place = 0; place < step.key.size(); ++place)
    step.key[place] = step.match.key[place].in(values_.data());
  if (step.key.size() == facts.width()) {
    const RowId id = facts.size() == 0 ? kNoRow : facts.find(step.key.data());
    return go_on(number + 1, std::min(until, last_point_of(step, id == kNoRow ? nullptr : &facts.at(id))));
  }
  if (facts.size() == 0) return;
  const auto meet = [&](RowId id) {
    if (bind(step.match, facts[id])) go_on(number + 1, std::min(until, last_point_of(step, &facts.at(id))));
  };
  // A search of all instances is too rare to keep an index for.
  if (number == 0 && step.key.empty() && is_whole_) {
    for (const RowId id : facts.ids()) meet(id);
    return;
  }
  if (step.index == nullptr) step.index = &facts.index(step.match.key_columns);
  for (RowId id = step.index->first(step.key.data()); id != kNoRow; id = step.index->next(id)) meet(id);
}

void Search::ask_knowledge(std::size_t number, Point until) {
  Step& step = steps_[number];
  bool has_terms = true;
  for (std::size_t place = 0; place < step.match.key.size(); ++place) {
    const Value term = step.key[step.match.key_columns[place]] = step.match.key[place].in(values_.data());
    has_terms &= term.is_bound();
  }
  std::span<const Value> triples =
      has_terms ? world_->source(step.goal->source).matching(step.key.data()) : std::span<const Value>();
  if (step.goal->negated) return go_on(number + 1, triples.empty() ? until : kNever);
  for (; !triples.empty(); triples = triples.subspan(3)) {
    if (bind(step.match, triples.data())) go_on(number + 1, until);
  }
}

Value Search::value_of(const Step& step, std::size_t operand) const {
  const sparql::Expression& written = step.test->operands[operand];
  if (written.op == sparql::Expression::Op::kVariable) return values_[written.slot];
  return written.op == sparql::Expression::Op::kConstant ? written.constant
                                                         : step.operands[operand].evaluate(values_);
}

void Search::test(std::size_t number, Point until) {
  const Step& step = steps_[number];
  const Test& test = *step.test;
  const auto go_on_if = [&](bool holds) {
    if (holds) go_on(number + 1, until);
  };
  const auto assign = [&](Value value) {
    if (!step.has_target) values_[test.target] = value;
    go_on_if(values_[test.target] == value);
  };
  if (test.kind == Test::Kind::kFilter) return go_on_if(step.operands.front().holds(values_));
  const Value first = value_of(step, 0);
  if (test.kind == Test::Kind::kCompare)
    return go_on_if(compares(test.comparison, first, value_of(step, 1), world_->surroundings.terms));
  if (test.kind != Test::Kind::kRange) {
    const bool has_failed = !first.is_bound() && test.operands.front().op == sparql::Expression::Op::kCall;
    if (test.kind == Test::Kind::kBind || !has_failed) assign(first);
    return;
  }
  const Value last = value_of(step, 1);
  if (first.kind() != Kind::kInteger || last.kind() != Kind::kInteger ||
      first.as_integer() > last.as_integer())
    return;
  if (const Value given = values_[test.target]; step.has_target)
    return go_on_if(given.kind() == Kind::kInteger && given.as_integer() >= first.as_integer() &&
                    given.as_integer() <= last.as_integer());
  for (std::int64_t each = first.as_integer(); each < last.as_integer(); ++each) assign(Value::integer(each));
  assign(last);
}

}  // namespace semcep::reasoning
