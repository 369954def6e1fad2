// Writes a PlainProgram: its relations by name, and the clauses that give windows their meaning.
#pragma once

#include <map>
#include <string>

#include "reasoning/rules/plain.h"

namespace semcep::reasoning {

// What a window is over.
struct Subject {
  std::string name;  // of the relations that are made for it
  RelationId relation = 0;
  bool is_bridge = false;
  std::optional<RelationId> dated;  // (X, T): what is concluded for the point T
};

class Writer {
 public:
  Writer();

  // Makes it if there is none of that name. Tells whether it has.
  std::pair<RelationId, bool> relation(RelationSpec spec);
  RelationId derived(const std::string& name, std::size_t arity) {
    return relation({name, arity, true}).first;
  }
  [[nodiscard]] std::size_t arity_of(RelationId relation) const { return program.relations[relation].arity; }
  void add(RelationId head, std::vector<sparql::Node> arguments, std::vector<Goal> goals,
           std::vector<patterns::Test> tests = {});

  RelationId memory(Memory::Kind kind, const Subject& subject, std::int64_t length);
  // Each gives the relation that a literal with such a window reads. With `at`, its last column is the point.
  RelationId window(const Subject& subject, patterns::RuleWindow window);
  RelationId window_of_events(const patterns::Predicate& predicate, std::size_t context,
                              const std::string& name, patterns::RuleWindow window);
  // `head` holds for the facts of `dated` whose point is at most `length` ago.
  void add_dated(RelationId head, RelationId dated, std::int64_t length);

  PlainProgram program;

 private:
  RelationId inlet(Inlet inlet, const std::string& name);
  void add_always(RelationId head, const Subject& subject, std::int64_t length);
  void add_steps_back(RelationId chain, RelationId at);
  RelationId oldest_of(std::size_t context, std::int64_t length);

  std::map<std::string, RelationId> ids_;
};

// The slots from 0 up.
std::vector<sparql::Node> first_variables(std::size_t count);
Goal fact_goal(RelationId relation, std::vector<sparql::Node> arguments, bool negated = false);

}  // namespace semcep::reasoning
