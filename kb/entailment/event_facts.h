#pragma once

#include <vector>

#include "kb/entailment/memo.h"

namespace semcep::kb::entailment {

// An event's triples and what follows from them, on top of what the knowledge entails. Rules run forwards
// from the event, so nothing is touched that it cannot change, and only those rules that a question depends
// on.
class EventFacts {
 public:
  EventFacts(Memo& memo, const model::Table& triples) : memo_(memo), facts_(triples) {}

  // As sparql::Graph::join.
  model::Table join(const sparql::TriplePattern& triple, const model::Table& rows);
  double estimate(const sparql::TriplePattern& triple, bool subject_known, bool object_known);
  // Appends those of its own triples, given or derived, that fit the constants of `triple`.
  void add_own(const sparql::TriplePattern& triple, model::Table& triples);

 private:
  // The facts, by number, that fit one place of a rule.
  struct Firing {
    const Trigger* trigger = nullptr;
    std::vector<Memo::Question> facts;
  };

  [[nodiscard]] bool is_complete(const Relation& relation) const;
  bool may_be_known(const Triple& pattern);
  model::Table extend(const sparql::TriplePattern& triple, const model::Table& rows);
  void derive_for(const Triple& pattern);
  void derive(const Cone& cone);
  void pass_on(const Triple& fact, const Cone& cone, std::vector<Firing>& firings);
  void fire(const Firing& firing);

  Memo& memo_;
  TripleIndex facts_;
  std::vector<const Cone*> complete_;
  std::vector<Memo::Question> questions_;
  std::vector<model::Value> row_;
};

}  // namespace semcep::kb::entailment
