#include "kb/entailment/goals.h"

#include <utility>

#include "kb/entailment/matching.h"

namespace semcep::kb::entailment {
namespace {

using model::Table;
using model::Value;

// With more properties to try than this, it is cheaper to ask a term which it has.
constexpr std::size_t kMostPropertiesToTry = 4;

std::array<Value, 4> numbered(const Triple& triple, auto number) {
  return {triple[kSubject], triple[kPredicate], triple[kObject],
          Value::integer(static_cast<std::int64_t>(number))};
}

const sparql::TriplePattern& any_triple() {
  static const sparql::TriplePattern kAny{{.slot = kSubject}, {.slot = kPredicate}, {.slot = kObject}};
  return kAny;
}

}  // namespace

Goals::Id Goals::demand(const Triple& pattern) {
  const Id goal = entailed_goal(pattern);
  work();
  return goal;
}

void Goals::solve() {
  for (work(); !probes_.empty() || !predicate_goals_.empty() || !postponed_.empty(); work()) {
    if (!probes_.empty()) {
      ask_probes();
    } else if (!predicate_goals_.empty()) {
      ask_predicates(kSubject);
      ask_predicates(kObject);
      predicate_goals_.clear();
    } else {
      for (const Id goal : std::exchange(postponed_, {})) start_derivations(goal);
    }
  }
  for (const Id goal : subscribed_) goals_[goal].subscribers = kNone;
  subscribed_.clear();
  subscribers_.clear();
  rows_.clear();
}

std::size_t Goals::memory() const {
  constexpr std::size_t kPerRow = 4 * sizeof(Value) + 3 * sizeof(std::size_t);  // with its share of the index
  return goals_.size() * (kPerRow + sizeof(Goal)) + answers_.size() * (kPerRow + sizeof(Id)) +
         subscribers_.size() * sizeof(Subscriber) + rows_.size() * sizeof(Value) +
         probes_.size() * sizeof(Probe);
}

Goals::Id Goals::goal_for(const Triple& pattern, Kind kind) {
  const auto goal = static_cast<Id>(patterns_.add(numbered(pattern, kind)));
  if (goal == goals_.size()) goals_.push_back({kind, is_ground(pattern)});
  return goal;
}

Goals::Id Goals::entailed_goal(const Triple& pattern) {
  return goal_for(pattern, rules_.may_derive(pattern) ? Kind::kEntailed : Kind::kStated);
}

void Goals::add_answer(Id goal, const Triple& triple) {
  const auto answer = static_cast<Id>(answers_.add(numbered(triple, goal)));
  if (answer < next_answer_.size()) return;
  next_answer_.push_back(kNone);
  Goal& found = goals_[goal];
  (found.last_answer == kNone ? found.first_answer : next_answer_[found.last_answer]) = answer;
  found.last_answer = answer;
}

// What to ask of a relation that the goal's includes.
Triple Goals::source_pattern(Id goal, const Relation& source, bool backward) const {
  const Triple wanted = pattern_of(goal);
  if (source.is_class()) return {wanted[kSubject], source.pattern[kPredicate], source.name()};
  const Value other = goals_[goal].definition->relation->is_class() ? Value() : wanted[kObject];
  return backward ? Triple{other, source.name(), wanted[kSubject]}
                  : Triple{wanted[kSubject], source.name(), other};
}

// The way back.
void Goals::add_from_source(Id goal, const Triple& triple, bool backward) {
  if (goals_[goal].definition == nullptr) return add_answer(goal, triple);
  const Relation& relation = *goals_[goal].definition->relation;
  Triple answer = relation.pattern;
  answer[kSubject] = triple[backward ? kObject : kSubject];
  if (!relation.is_class()) answer[kObject] = triple[backward ? kSubject : kObject];
  add_answer(goal, answer);
}

void Goals::subscribe(Id goal, Subscriber subscriber) {
  subscriber.next = std::exchange(goals_[goal].subscribers, static_cast<Id>(subscribers_.size()));
  if (subscriber.next == kNone) subscribed_.push_back(goal);
  subscribers_.push_back(subscriber);
  for_each_answer(goal, [&](const Triple& answer) { notify(subscriber, answer); });
}

void Goals::work() {
  while (delivered_ < answers_.size() || started_ < goals_.size()) {
    if (delivered_ < answers_.size()) {
      deliver(delivered_++);
    } else {
      start(started_++);
    }
  }
}

void Goals::start(Id goal) {
  const Triple pattern = pattern_of(goal);
  const Kind kind = goals_[goal].kind;
  if (kind == Kind::kStated) return probe(pattern, goal, false);
  if (kind == Kind::kPredicates) {
    rules_.triples().match(pattern, [&](const Triple& found) {
      add_answer(goal, {pattern[kSubject], found[kPredicate], pattern[kObject]});
    });
    return predicate_goals_.push_back(goal);
  }
  if (rules_.is_open(pattern)) return start_open(goal);
  const Definition& definition = rules_.definition_of(*rules_.relation_of(pattern));
  goals_[goal].definition = &definition;
  if (definition.relation->is_class()) return start_class(goal);
  if (is_ground(pattern) && !definition.clauses.empty()) return start_test(goal);
  start_derivations(goal);
}

void Goals::start_open(Id goal) {
  const Triple pattern = pattern_of(goal);
  const Subscriber copy{goal, Subscriber::Action::kCopy};
  subscribe(goal_for(pattern, Kind::kStated), copy);
  for (const Relation* relation : rules_.derived()) {
    const Triple narrowed{pattern[kSubject], relation->pattern[kPredicate],
                          relation->is_class() ? relation->name() : pattern[kObject]};
    if (fits(narrowed, pattern) && relation->name().kind() != model::Kind::kBlank)
      subscribe(goal_for(narrowed, Kind::kEntailed), copy);
  }
}

// A term's stated classes serve every class that it is tested for, and mostly settle the test.
void Goals::start_class(Id goal) {
  const Triple pattern = pattern_of(goal);
  if (!pattern[kSubject].is_bound()) {
    for (const Relation* source : goals_[goal].definition->classes.relations)
      probe(source->pattern, goal, false);
    return start_derivations(goal);
  }
  subscribe(goal_for({pattern[kSubject], pattern[kPredicate], {}}, Kind::kStated),
            {goal, Subscriber::Action::kTestClass});
  postponed_.push_back(goal);
}

// All tests of one subject share the search for its objects.
void Goals::start_test(Id goal) {
  const Triple pattern = pattern_of(goal);
  const Id objects = goal_for({pattern[kSubject], pattern[kPredicate], {}}, Kind::kEntailed);
  goals_[objects].is_tested = true;
  if (answers_.find(numbered(pattern, objects))) add_answer(goal, pattern);
}

void Goals::start_properties(Id goal, bool backward) {
  const std::vector<const Relation*>& sources =
      goals_[goal].definition->properties[backward ? 1 : 0].relations;
  if (sources.size() > kMostPropertiesToTry) {
    const Triple wanted = source_pattern(goal, *sources.front(), backward);
    const Triple term =
        wanted[kSubject].is_bound() ? Triple{wanted[kSubject], {}, {}} : Triple{{{}, {}, wanted[kObject]}};
    if (term != Triple{})
      return subscribe(goal_for(term, Kind::kPredicates),
                       {goal, Subscriber::Action::kTestProperty, backward});
  }
  for (const Relation* source : sources) probe(source_pattern(goal, *source, backward), goal, backward);
}

void Goals::start_derivations(Id goal) {
  if (is_settled(goal)) return;
  start_properties(goal, false);
  start_properties(goal, true);
  for (const auto& [rule, backward] : goals_[goal].definition->clauses) {
    if (rule->is_transitivity && goals_[goal].kind == Kind::kSteps) continue;
    const Triple head = source_pattern(goal, *rule->head, backward);
    const std::size_t row = rows_.size();
    rows_.resize(row + rule->rule->width);
    if (bind_to(rule->rule->head, head, std::span(rows_).subspan(row)))
      advance({goal, Subscriber::Action::kContinue, backward, kNone, rule, &rule->order_for(head), 0, row});
  }
}

void Goals::deliver(Id answer) {
  const Triple triple = triple_in(answers_, answer);
  const auto goal = static_cast<Id>(answers_.rows()[answer][3].as_integer());
  if (goals_[goal].is_tested) {
    if (const auto test = patterns_.find(numbered(triple, Kind::kEntailed)))
      add_answer(static_cast<Id>(*test), triple);
  }
  for (Id next = goals_[goal].subscribers; next != kNone; next = subscribers_[next].next)
    notify(subscribers_[next], triple);
}

void Goals::notify(Subscriber subscriber, const Triple& answer) {
  const Id goal = subscriber.owner;
  if (is_settled(goal)) return;
  const Definition* definition = goals_[goal].definition;
  switch (subscriber.action) {
    case Subscriber::Action::kCopy: return add_answer(goal, answer);
    case Subscriber::Action::kTestClass:
      if (definition->classes.names.contains(answer[kObject])) add_answer(goal, pattern_of(goal));
      return;
    case Subscriber::Action::kTestProperty:
      if (!definition->properties[subscriber.backward ? 1 : 0].names.contains(answer[kPredicate])) return;
      if (definition->relation->is_class()) return add_answer(goal, pattern_of(goal));
      return probe(source_pattern(goal, *rules_.relation_of(answer), subscriber.backward), goal,
                   subscriber.backward);
    case Subscriber::Action::kContinue: break;
  }
  const std::size_t width = subscriber.rule->rule->width;
  const std::size_t row = rows_.size();
  rows_.resize(row + width);
  const std::span<Value> extended = std::span(rows_).subspan(row);
  std::ranges::copy(std::span(rows_).subspan(std::exchange(subscriber.row, row), width), extended.begin());
  if (bind_to(*(*subscriber.order)[subscriber.step++], answer, extended)) return advance(subscriber);
  rows_.resize(row);
}

// The row of `state` is the last, and is kept only if the rule has to wait.
void Goals::advance(Subscriber state) {
  const PreparedRule& rule = *state.rule;
  const sparql::Row row = std::span(rows_).subspan(state.row);
  if (state.step == state.order->size()) {
    if (rule.accepts(row)) add_from_source(state.owner, filled_in(rule.rule->head, row), state.backward);
    return rows_.resize(state.row);
  }
  // A closure grows by single steps, so that one search serves it, and not one from each term on its way.
  const Triple next = filled_in(*(*state.order)[state.step], row);
  subscribe(rule.is_transitivity && state.step == 1 ? goal_for(next, Kind::kSteps) : entailed_goal(next),
            state);
}

void Goals::probe(const Triple& pattern, Id goal, bool backward) {
  rules_.triples().match(pattern, [&](const Triple& found) { add_from_source(goal, found, backward); });
  probes_.push_back({pattern, goal, backward});
}

void Goals::ask_probes() {
  Table patterns(4);
  for (std::size_t number = 0; number < probes_.size(); ++number) {
    if (!is_settled(probes_[number].goal)) patterns.add_row(numbered(probes_[number].pattern, number));
  }
  const Table found =
      patterns.empty() ? patterns : base_.dataset->default_graph().join({&any_triple(), 1}, patterns);
  for (std::size_t row = 0; row < found.size(); ++row) {
    const Probe& probe = probes_[found[row][3].as_integer()];
    add_from_source(probe.goal, filled_in(any_triple(), found[row]), probe.backward);
  }
  probes_.clear();
}

// For the goals whose term is in `place`.
void Goals::ask_predicates(std::size_t place) {
  std::vector<Id> asking;
  Table keys(1);
  for (const Id goal : predicate_goals_) {
    const Value term = pattern_of(goal)[place];
    if (!term.is_bound()) continue;
    asking.push_back(goal);
    keys.add_row()[0] = term;
  }
  if (asking.empty()) return;
  const sparql::Lookup lookup{
      {.triples = {any_triple()}}, 3, {static_cast<sparql::Slot>(place)}, {kPredicate}};
  const std::vector<Table> found = base_.ask(lookup, keys);
  for (std::size_t key = 0; key < asking.size(); ++key) {
    Triple answer = pattern_of(asking[key]);
    for (const Value predicate : found[key].cells()) {
      answer[kPredicate] = predicate;
      add_answer(asking[key], answer);
    }
  }
}

}  // namespace semcep::kb::entailment
