// Turns a query's algebra into a dataflow. What reads no window becomes a look-up.
#pragma once

#include <string>

#include "reasoning/queries/scans.h"

namespace semcep::reasoning {

// Of the rows of Dataflow::answer.
RowOrder answer_order(const patterns::Query& query, const model::TermTable& terms);

// Whether its solutions are the same at each evaluation.
bool is_static(sparql::Pattern pattern);

class Planner {
 public:
  Planner(Builder& builder, Scans& scans) : builder_(builder), scans_(scans) {}

  // In answers.cpp. Its columns are as `answer_order` has them.
  Relation answer(const sparql::Query& query);

  Relation plan(const sparql::Pattern& pattern, const Slots& needed);
  // Any expression will do for these. `scope` has the variables of the solutions.
  Relation filter(Relation input, sparql::Expression condition, const Slots& scope);
  Relation extend(Relation input, Slot slot, sparql::Expression expression, const Slots& scope);
  // Joins a pattern to each row by the ordinary evaluator. If it is not static, that is for the `reason`.
  Relation join_evaluated(const Relation& input, sparql::Pattern pattern, const Slots& needed,
                          std::string reason = {});

  [[nodiscard]] Builder& builder() const { return builder_; }
  [[nodiscard]] Scans& scans() const { return scans_; }

 private:
  Relation plan_optional(const sparql::Pattern& pattern, const Slots& needed);
  Relation plan_minus(const sparql::Pattern& pattern, const Slots& needed);
  Relation ask(const Relation& input, sparql::Pattern question, const Slots& needed, std::string reason);
  // Puts the values of EXISTS, NOW and BNODE into new columns, which the expression then reads.
  void lower(Relation& input, sparql::Expression& expression, const Slots& scope);
  Relation with_exists(const Relation& input, const sparql::Expression& exists, Slot flag);
  Relation with_solution_node(const Relation& input, Slot slot, const Slots& scope);

  // In answers.cpp. With `keeps_order`, the keys of ORDER BY follow the projection.
  Relation plan_select(sparql::Select select, bool keeps_order);
  Relation plan_groups(Relation input, sparql::Select& select);
  Relation plan_template(const sparql::Query& query);

  Builder& builder_;
  Scans& scans_;
  std::size_t blank_nodes_ = 0;
};

// The variables that `expression` needs of solutions that have `scope`. A new blank node is named by all.
Slots read_by(sparql::Expression expression, const Slots& scope);

}  // namespace semcep::reasoning
