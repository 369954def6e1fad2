// The part of the Planner for solution modifiers (18.2.4) and the forms of a query.
#include <algorithm>

#include "reasoning/queries/planner.h"
#include "sparql/evaluation/select.h"

namespace semcep::reasoning {
namespace {

using sparql::Assignment;
using sparql::Expression;
using sparql::Function;
using sparql::Select;
using sparql::united;
using Form = sparql::Query::Form;

// Those that come after grouping.
void for_each_clause(Select& select, const std::function<void(Expression&)>& visit) {
  std::ranges::for_each(select.having, visit);
  for (Assignment& column : select.projection) {
    if (column.expression) visit(*column.expression);
  }
  for (sparql::OrderKey& key : select.order_by) visit(key.expression);
}

void for_each_aggregate(Expression& expression, const std::function<void(Expression&)>& visit) {
  if (expression.op == Expression::Op::kAggregate) return visit(expression);
  for (Expression& argument : expression.arguments) for_each_aggregate(argument, visit);
}

bool is_variable(const Expression& expression) { return expression.op == Expression::Op::kVariable; }

// COUNT(?event) then needs no node for each event.
void count_rows_where_always_bound(Select& select) {
  const Slots certain = sparql::always_bound(select.where);
  for_each_clause(select, [&](Expression& clause) {
    for_each_aggregate(clause, [&](Expression& aggregate) {
      std::vector<Expression>& arguments = aggregate.arguments;
      if (aggregate.aggregate == sparql::Aggregate::kCount && !aggregate.distinct && !arguments.empty() &&
          is_variable(arguments.front()) && sparql::contains(certain, arguments.front().slot))
        arguments.clear();
    });
  });
}

Slots read_by_modifiers(Select& select) {
  const Slots scope = sparql::in_scope(select.where);
  Slots read = as_slots(sparql::projected_slots(select));
  if (select.values) read = united(read, sparql::in_scope(*select.values));
  for (const Assignment& key : select.group_by)
    read = united(read, key.expression ? read_by(*key.expression, scope) : Slots{key.slot});
  for_each_clause(select, [&](Expression& clause) {
    read = united(read, read_by(clause, scope));
    for_each_aggregate(clause, [&](const Expression& aggregate) {
      if (aggregate.distinct && aggregate.arguments.empty()) read = united(read, scope);
    });
  });
  return read;
}

RowOrder order_of(const Select& select, const model::TermTable& terms) {
  RowOrder order{&terms, select.projection.size()};
  for (const sparql::OrderKey& key : select.order_by) order.descending.push_back(key.descending);
  return order;
}

bool is_sliced(const Select& select) { return select.offset > 0 || select.limit; }

}  // namespace

RowOrder answer_order(const patterns::Query& query, const model::TermTable& terms) {
  if (query.body.form == Form::kSelect) return order_of(query.body.select, terms);
  return {&terms, query.body.form == Form::kAsk ? 1U : 3U};
}

Relation Planner::answer(const sparql::Query& query) {
  if (query.form == Form::kSelect) return plan_select(query.select, true);
  if (query.form == Form::kConstruct) return plan_template(query);
  Select select = query.select;
  select.projection.clear();
  const Slot count = builder_.new_slot();
  const Slot holds = builder_.new_slot("answer");
  const Expression all{.op = Expression::Op::kAggregate, .aggregate = sparql::Aggregate::kCount};
  const Relation counted = builder_.group(plan_select(std::move(select), false), {}, {{all, {}, count}});
  const Expression some = sparql::make_call(
      Function::kGreater, {sparql::make_variable(count), sparql::make_constant(model::Value::integer(0))});
  return builder_.project(builder_.extend(counted, holds, some), {holds});
}

Relation Planner::plan_select(Select select, bool keeps_order) {
  if (!keeps_order && !is_sliced(select)) select.order_by.clear();
  count_rows_where_always_bound(select);
  const Slots scope = sparql::in_scope(select.where);
  Relation rows = plan(select.where, read_by_modifiers(select));
  if (select.grouped) rows = plan_groups(std::move(rows), select);
  for (const Expression& condition : select.having) rows = filter(std::move(rows), condition, scope);
  if (select.values)
    rows = join_evaluated(rows, *select.values, united(rows.slots(), sparql::in_scope(*select.values)));
  for (const Assignment& column : select.projection) {
    if (column.expression) rows = extend(std::move(rows), column.slot, *column.expression, scope);
  }

  const std::vector<Slot> projected = sparql::projected_slots(select);
  std::vector<Slot> columns = projected;
  bool has_hidden_keys = false;
  for (const sparql::OrderKey& key : select.order_by) {
    has_hidden_keys |= !sparql::without(read_by(key.expression, scope), as_slots(projected)).empty();
    columns.push_back(is_variable(key.expression) ? key.expression.slot : builder_.new_slot());
    if (!is_variable(key.expression)) rows = extend(std::move(rows), columns.back(), key.expression, scope);
  }
  rows = builder_.project(rows, columns);
  if (select.distinct && !has_hidden_keys)
    rows = builder_.described(builder_.distinct(rows), {"distinct", "", {rows.step}});
  if (is_sliced(select) || (select.distinct && has_hidden_keys)) {
    rows = builder_.cut(rows, order_of(select, builder_.terms()),
                        {select.distinct && has_hidden_keys, select.offset, select.limit});
  }
  return keeps_order ? rows : builder_.project(rows, projected);
}

// The aggregates of the clauses become variables.
Relation Planner::plan_groups(Relation input, Select& select) {
  const Slots scope = sparql::in_scope(select.where);
  std::vector<Slot> keys;
  for (const Assignment& key : select.group_by) {
    keys.push_back(key.slot == sparql::kNoSlot ? builder_.new_slot() : key.slot);
    if (key.expression) input = extend(std::move(input), keys.back(), *key.expression, scope);
  }
  std::vector<Aggregation> aggregates;
  for_each_clause(select, [&](Expression& clause) {
    for_each_aggregate(clause, [&](Expression& aggregate) {
      Aggregation& added = aggregates.emplace_back(Aggregation{aggregate, {}, builder_.new_slot()});
      if (aggregate.distinct && aggregate.arguments.empty()) added.arguments = scope;
      for (const Expression& argument : aggregate.arguments) {
        added.arguments.push_back(is_variable(argument) ? argument.slot : builder_.new_slot());
        if (!is_variable(argument)) input = extend(std::move(input), added.arguments.back(), argument, scope);
      }
      aggregate = sparql::make_variable(added.result);
    });
  });
  return builder_.group(input, as_slots(keys), aggregates);
}

Relation Planner::plan_template(const sparql::Query& query) {
  sparql::Pattern made{.triples = query.construct};
  std::vector<model::Value> blanks;
  const auto for_each_blank = [&](const auto& visit) {
    for (sparql::TriplePattern& triple : made.triples) {
      for (sparql::Node* node : {&triple.subject, &triple.object}) {
        if (node->constant.kind() == model::Kind::kBlank) visit(*node);
      }
    }
  };
  for_each_blank([&](const sparql::Node& node) {
    if (std::ranges::count(blanks, node.constant) == 0) blanks.push_back(node.constant);
  });
  Select select = query.select;
  if (blanks.empty() && !is_sliced(select)) {
    const Slots read = sparql::mentioned(made);
    std::erase_if(select.projection, [&](const Assignment& column) {
      return !column.expression && !sparql::contains(read, column.slot);
    });
  }

  Relation rows = plan_select(std::move(select), false);
  const Slots scope = rows.slots();
  for (const model::Value blank : blanks) {
    const Slot slot = builder_.new_slot();
    rows = extend(std::move(rows), slot, sparql::make_call(Function::kBnode, {}), scope);
    for_each_blank([&](sparql::Node& node) {
      if (node.constant == blank) node = {slot};
    });
  }
  std::vector<Rewriting> ways;
  ways.reserve(made.triples.size());
  for (const sparql::TriplePattern& triple : made.triples)
    ways.push_back(
        {{rows.cell_of(triple.subject), rows.cell_of(triple.predicate), rows.cell_of(triple.object)}});
  const std::vector<Slot> columns{builder_.new_slot("subject"), builder_.new_slot("predicate"),
                                  builder_.new_slot("object")};
  rows = builder_.described(builder_.rewrite(rows, columns, std::move(ways)),
                            {"construct", builder_.text_of(made), {rows.step}});

  const auto test = [&](Function function, std::size_t column) {
    return sparql::make_call(function, {sparql::make_variable(columns[column])});
  };
  const Expression is_triple =
      sparql::make_call(Function::kAnd, {sparql::make_call(Function::kNot, {test(Function::kIsLiteral, 0)}),
                                         test(Function::kIsIri, 1), test(Function::kBound, 2)});
  return builder_.distinct(builder_.filter(rows, is_triple));
}

}  // namespace semcep::reasoning
