// Builds a dataflow from relations whose columns are a query's variables.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "reasoning/dataflow/join.h"
#include "reasoning/dataflow/lookup.h"
#include "reasoning/dataflow/ordering.h"
#include "reasoning/dataflow/row_by_row.h"
#include "reasoning/reasoner.h"
#include "sparql/analysis.h"

namespace semcep::reasoning {

using sparql::Slot;
using sparql::Slots;

inline constexpr std::size_t kNoStep = ~std::size_t{0};

struct Dataflow {
  std::vector<std::unique_ptr<Operator>> operators;  // each after its inputs
  std::vector<OutlineStep> outline;
  std::vector<const Delta*> outlined;  // what each of its steps gives
  const Delta* answer = nullptr;       // as a RowOrder has its rows
  bool reads_knowledge = false;
  bool reads_time = false;
};

// A variable that it has no column for is unbound, or nothing needs it.
struct Relation {
  const Delta* changes = nullptr;
  std::vector<Slot> columns;
  Slots certain;               // always bound
  bool is_in_order = false;    // rows go in the order in which they came
  std::size_t step = kNoStep;  // of the outline

  [[nodiscard]] Slots slots() const;
  [[nodiscard]] bool has(Slot slot) const { return column_of(slot) < columns.size(); }
  [[nodiscard]] std::size_t column_of(Slot slot) const;
  [[nodiscard]] Cell cell_of(const sparql::Node& node) const;
};

// An aggregate over variables. COUNT(DISTINCT *) has all those that tell rows apart.
struct Aggregation {
  sparql::Expression written;
  std::vector<Slot> arguments;
  Slot result = sparql::kNoSlot;
};

// Its expressions have no EXISTS, NOW or BNODE, but for those of a question. A result may lose the columns
// that are not `needed`.
class Builder {
 public:
  using Expressions = std::vector<sparql::Expression>;

  Builder(Dataflow& dataflow, sparql::Variables variables, const sparql::Prologue& prologue,
          const StaticSource& source, model::Account& account)
      : dataflow_(dataflow),
        variables_(std::move(variables)),
        prologue_(prologue),
        source_(source),
        account_(account) {}

  Slot new_slot(std::string name = {});
  [[nodiscard]] model::TermTable& terms() const { return source_.terms; }
  [[nodiscard]] std::string text_of(const sparql::Pattern& pattern) const;
  [[nodiscard]] std::string text_of(const sparql::Expression& expression) const;
  // Adds a step to the outline, and makes it that of `relation`.
  Relation described(Relation relation, OutlineStep step);

  Relation unit();
  Relation clock(Slot slot);
  Relation source(const Delta& changes, const std::vector<std::string>& names);

  // The caller says what is certain.
  Relation rewrite(const Relation& input, std::vector<Slot> columns, std::vector<Rewriting> ways);
  // To just these columns, in this order.
  Relation project(const Relation& input, const std::vector<Slot>& columns);
  Relation narrow(const Relation& input, const Slots& needed);
  Relation filter(const Relation& input, const sparql::Expression& condition);
  Relation extend(const Relation& input, Slot slot, const sparql::Expression& expression);
  Relation extend(const Relation& input, Slot slot, std::function<model::Value(const model::Value*)> compute);
  Relation unite(const std::vector<Relation>& inputs, const Slots& needed);
  Relation distinct(const Relation& input);

  // An inner join only indexes its `conditions`, and leaves them to a filter.
  Relation join(const Relation& left, const Relation& right, const Expressions& conditions,
                const Slots& needed);
  Relation optional(const Relation& left, const Relation& right, const Expressions& conditions,
                    const Slots& needed);
  Relation exists(const Relation& left, const Relation& right, const Expressions& conditions, Slot flag);
  Relation minus(const Relation& left, const Relation& right);

  Relation group(const Relation& input, const std::vector<Slot>& keys,
                 const std::vector<Aggregation>& aggregates);
  Relation cut(const Relation& input, RowOrder order, Cut cut);

  // `question` is as Question::pattern.
  Relation look_up(const Relation& input, const sparql::Pattern& question, const Slots& needed);
  Relation reevaluate(const Relation& input, const sparql::Pattern& question, const Slots& needed,
                      const std::map<std::size_t, Relation>& graphs, std::string reason);

 private:
  Relation add(std::unique_ptr<Operator> made, Relation relation);
  [[nodiscard]] sparql::CompiledExpression compiled(sparql::Expression expression,
                                                    const std::vector<Slot>& columns) const;
  [[nodiscard]] std::string text_of(const std::vector<Slot>& slots) const;
  Relation pair_up(const Relation& left, const Relation& right, JoinSpec spec, const Expressions& conditions,
                   const Slots& needed, std::string action);
  // Also gives the columns of the result.
  Question question_for(const Relation& input, const sparql::Pattern& pattern, const Slots& needed,
                        Relation& result) const;

  Dataflow& dataflow_;
  sparql::Variables variables_;
  const sparql::Prologue& prologue_;
  StaticSource source_;
  model::Account& account_;
};

// The two variables of `?a = ?b` or sameTerm(?a, ?b), where each side always binds one.
std::optional<JoinSpec::Pair> equated_columns(const sparql::Expression& condition, const Relation& left,
                                              const Relation& right);
bool reads_time(sparql::Pattern pattern);
Slots as_slots(std::vector<Slot> slots);

}  // namespace semcep::reasoning
