// Goal-directed reasoning with tables. Each pattern that is asked for becomes a goal, once. A rule that needs
// a goal's answers subscribes to it, and goes on with each as it comes, so recursion ends and is complete.
// What the goals need of the base is gathered until nothing else can be done, and then asked together.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kb/entailment/base.h"
#include "kb/entailment/rule_set.h"
#include "sparql/evaluation/rows.h"

namespace semcep::kb::entailment {

// After a failure of the base it is of no more use.
class Goals {
 public:
  using Id = std::uint32_t;

  Goals(RuleSet& rules, const Base& base) : rules_(rules), base_(base) {}

  // The entailed triples that fit `pattern`. They are all there after the next `solve`.
  Id demand(const Triple& pattern);
  void solve();

  // `visit` may demand more.
  void for_each_answer(Id goal, const auto& visit) const {
    for (Id answer = goals_[goal].first_answer; answer < delivered_; answer = next_answer_[answer])
      visit(triple_in(answers_, answer));
  }

  [[nodiscard]] std::size_t memory() const;

 private:
  static constexpr Id kNone = ~Id{0};

  enum class Kind : std::uint8_t {
    kStated,  // by the base or the ontology
    kEntailed,
    kSteps,       // entailed, but not by transitivity in the end
    kPredicates,  // stated, with only the predicate found: which properties a term has, or is the value of
  };

  struct Goal {
    Kind kind{};
    bool is_ground = false;
    bool is_tested = false;  // ground goals wait for its answers
    Id first_answer = kNone;
    Id last_answer = kNone;
    Id subscribers = kNone;
    const Definition* definition = nullptr;
  };

  // What becomes of an answer, for the goal `owner`.
  struct Subscriber {
    enum class Action : std::uint8_t { kCopy, kTestClass, kTestProperty, kContinue };
    Id owner = kNone;
    Action action{};
    bool backward = false;
    Id next = kNone;
    // Where a rule stands.
    const PreparedRule* rule = nullptr;
    const PreparedRule::Order* order = nullptr;
    std::size_t step = 0;
    std::size_t row = 0;  // in `rows_`
  };

  struct Probe {
    Triple pattern;
    Id goal = kNone;
    bool backward = false;
  };

  static Triple triple_in(const sparql::RowSet& set, Id number) {
    const sparql::Row row = set.rows()[number];
    return {row[kSubject], row[kPredicate], row[kObject]};
  }
  [[nodiscard]] Triple pattern_of(Id goal) const { return triple_in(patterns_, goal); }
  [[nodiscard]] bool is_settled(Id goal) const {
    return goals_[goal].is_ground && goals_[goal].first_answer != kNone;
  }
  [[nodiscard]] Triple source_pattern(Id goal, const Relation& source, bool backward) const;

  Id goal_for(const Triple& pattern, Kind kind);
  Id entailed_goal(const Triple& pattern);
  void add_answer(Id goal, const Triple& triple);
  void add_from_source(Id goal, const Triple& triple, bool backward);
  void subscribe(Id goal, Subscriber subscriber);

  void work();
  void start(Id goal);
  void start_open(Id goal);
  void start_class(Id goal);
  void start_test(Id goal);
  void start_properties(Id goal, bool backward);
  void start_derivations(Id goal);
  void deliver(Id answer);
  void notify(Subscriber subscriber, const Triple& answer);
  void advance(Subscriber state);

  void probe(const Triple& pattern, Id goal, bool backward);
  void ask_probes();
  void ask_predicates(std::size_t place);

  RuleSet& rules_;
  const Base& base_;

  sparql::RowSet patterns_{4};  // each with its kind
  std::vector<Goal> goals_;
  sparql::RowSet answers_{4};  // each with its goal
  std::vector<Id> next_answer_;
  Id started_ = 0;
  Id delivered_ = 0;

  // These are empty once all is solved.
  std::vector<Subscriber> subscribers_;
  std::vector<Id> subscribed_;
  std::vector<model::Value> rows_;
  std::vector<Probe> probes_;
  std::vector<Id> predicate_goals_;
  std::vector<Id> postponed_;
};

}  // namespace semcep::kb::entailment
