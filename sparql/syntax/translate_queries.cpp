#include <limits>
#include <set>

#include <fmt/core.h>

#include "model/lexical.h"
#include "model/text.h"
#include "sparql/syntax/translator.h"

namespace semcep::sparql::syntax {
namespace {

using Test = bool (*)(const Expression&);

bool is_aggregate(const Expression& expression) { return expression.op == Expression::Op::kAggregate; }
bool counts_distinct_solutions(const Expression& expression) {
  return is_aggregate(expression) && expression.distinct && expression.arguments.empty();
}

bool has(const Expression& expression, Test test) {
  return test(expression) || std::ranges::any_of(expression.arguments, [test](const Expression& argument) {
           return has(argument, test);
         });
}

// In the clauses that may hold aggregates.
bool has(const Select& select, Test test) {
  const auto has_it = [test](const Expression& expression) { return has(expression, test); };
  return std::ranges::any_of(select.having, has_it) ||
         std::ranges::any_of(select.order_by, has_it, &OrderKey::expression) ||
         std::ranges::any_of(select.projection, [&](const Assignment& column) {
           return column.expression && has_it(*column.expression);
         });
}

// Blank nodes and the middles of paths are no part of a solution, so they may not tell two apart.
void project_hidden_away(Pattern& where, const Variables& variables) {
  const Slots slots = in_scope(where);
  if (std::ranges::none_of(slots, [&](Slot slot) { return variables[slot].role == Variable::Role::kHidden; }))
    return;
  Select inner{.where = std::move(where)};
  for (const Slot slot : slots) {
    if (variables[slot].role == Variable::Role::kNamed) inner.projection.push_back({.slot = slot});
  }
  where = {.op = Pattern::Op::kSelect, .span = inner.where.span};
  where.select.push_back(std::move(inner));
}

Slots slots_of(const std::vector<Assignment>& assignments) {
  std::set<Slot> slots;
  for (const Assignment& assignment : assignments) slots.insert(assignment.slot);
  slots.erase(kNoSlot);
  return {slots.begin(), slots.end()};
}

void for_each_unaggregated(const Expression& expression,
                           const std::function<void(Slot, model::Span)>& visit) {
  if (expression.op == Expression::Op::kVariable) visit(expression.slot, expression.span);
  if (expression.op == Expression::Op::kAggregate) return;
  for (const Expression& argument : expression.arguments) for_each_unaggregated(argument, visit);
}

Query::Form form_of(Kind kind) {
  switch (kind) {
    case Kind::kAsk: return Query::Form::kAsk;
    case Kind::kConstruct: return Query::Form::kConstruct;
    case Kind::kDescribe: return Query::Form::kDescribe;
    default: return Query::Form::kSelect;
  }
}

}  // namespace

Query Translator::query(const Tree& form) {
  Query query{.form = form_of(form.kind)};
  if (form.kind == Kind::kConstruct) query.construct = construct_template(form);
  query.select = select(form);
  project_template_triples(query.select);
  for (const Tree& clause : form.children) {
    if (clause.kind == Kind::kFrom) query.from.push_back(constant(clause.children.front()));
    if (clause.kind == Kind::kFromNamed) query.from_named.push_back(constant(clause.children.front()));
  }
  if (form.kind != Kind::kDescribe) return query;
  for (const Tree& resource : form.find(Kind::kProjection)->children) {
    if (resource.kind != Kind::kStar) {
      query.describe.push_back(term(resource));
      continue;
    }
    for (const Assignment& column : query.select.projection) {
      query.describe.push_back({.slot = column.slot, .span = resource.span});
    }
  }
  return query;
}

std::vector<TriplePattern> Translator::construct_template(const Tree& form) {
  const Tree* written = form.find(Kind::kTemplate);
  Triples triples{.is_template = true};
  for (const Tree& element : (written != nullptr ? written : form.find(Kind::kGroup))->children) {
    if (element.kind != Kind::kTriples) {
      fail(element.span, "CONSTRUCT WHERE holds only triples",
           "write CONSTRUCT { template } WHERE { pattern }");
    }
    add_triples(element, triples);
  }
  std::vector<TriplePattern*> all;
  all.reserve(triples.list.size());
  for (TriplePattern& triple : triples.list) all.push_back(&triple);
  compute_quoted_blanks(all);
  return std::move(triples.list);
}

// The variables that it does not project get slots of their own (18.2.1).
Pattern Translator::subquery(const Tree& tree) {
  Pattern pattern{.op = Pattern::Op::kSelect, .span = tree.span};
  pattern.select.push_back(select(tree));
  std::map<Slot, Slot> renamed;
  for (const Slot slot : without(named_among(mentioned(pattern)), in_scope(pattern))) {
    Variable local = context_.variables[slot];
    local.role = Variable::Role::kHidden;
    renamed[slot] = add_variable(std::move(local));
  }
  for_each_slot(pattern, [&renamed](Slot& slot) {
    if (const auto found = renamed.find(slot); found != renamed.end()) slot = found->second;
  });
  return pattern;
}

// 18.2.4
Select Translator::select(const Tree& form) {
  Select select{.distinct = form.find(Kind::kDistinct) != nullptr};
  if (const Tree* where = form.find(Kind::kGroup)) select.where = group(*where);
  if (const Tree* keys = form.find(Kind::kGroupBy)) add_grouping(*keys, select);
  if (const Tree* table = form.find(Kind::kValues)) select.values = values(*table);

  const Scoped inside(aggregates_allowed_, true);
  const Tree* columns = form.kind == Kind::kSelect ? form.find(Kind::kProjection) : nullptr;
  const bool is_listed = columns != nullptr && columns->find(Kind::kStar) == nullptr;
  if (is_listed) add_columns(*columns, select);
  add_modifiers(form, select);
  select.grouped = !select.group_by.empty() || has(select, is_aggregate);
  if (has(select, counts_distinct_solutions)) project_hidden_away(select.where, context_.variables);
  if (columns != nullptr && select.grouped) check_grouping(*columns, select);
  if (!is_listed) {
    for (const Slot slot : visible_in(select)) select.projection.push_back({.slot = slot});
  }
  return select;
}

// The variables that the projection can read.
Slots Translator::visible_in(const Select& select) const {
  const Slots slots = select.grouped ? slots_of(select.group_by) : in_scope(select.where);
  return named_among(select.values ? united(slots, in_scope(*select.values)) : slots);
}

void Translator::add_grouping(const Tree& clause, Select& select) {
  for (const Tree& key : clause.children) {
    if (key.kind == Kind::kVariable) {
      select.group_by.push_back({.slot = target(key)});
    } else if (key.kind == Kind::kAssignment) {
      select.group_by.push_back({target(key.children.back()), expression(key.children.front())});
    } else {
      select.group_by.push_back({.expression = expression(key)});
    }
  }
}

void Translator::add_columns(const Tree& clause, Select& select) {
  const Slots bound = united(in_scope(select.where), slots_of(select.group_by));
  std::set<Slot> projected;
  for (const Tree& column : clause.children) {
    const bool is_plain = column.kind == Kind::kVariable;
    const Tree& variable = is_plain ? column : column.children.back();
    const Slot slot = target(variable);
    const bool is_new = projected.insert(slot).second;
    if (is_plain) {
      if (is_new) select.projection.push_back({.slot = slot});
    } else if (is_new && !contains(bound, slot)) {
      select.projection.push_back({slot, expression(column.children.front())});
    } else {
      fail(variable.span, fmt::format("AS cannot set {}, which is already in use", shown(slot)),
           "choose a new name");
    }
  }
}

// 11.4
void Translator::check_grouping(const Tree& clause, const Select& select) const {
  if (const Tree* star = clause.find(Kind::kStar)) {
    fail(star->span, "SELECT * cannot be used with groups", "list the keys and the aggregates");
  }
  Slots known = visible_in(select);
  const auto check = [&](Slot slot, model::Span span) {
    if (contains(known, slot) || context_.variables[slot].role == Variable::Role::kParameter) return;
    fail(span, fmt::format("{} is neither grouped nor inside an aggregate", shown(slot)),
         fmt::format("add it to GROUP BY, or use SAMPLE({})", shown(slot)));
  };
  for (const Assignment& column : select.projection) {
    if (column.expression) {
      for_each_unaggregated(*column.expression, check);
      known = united(known, {column.slot});
    } else {
      const std::string& name = context_.variables[column.slot].name;
      check(column.slot, std::ranges::find(clause.children, name, &Tree::text)->span);
    }
  }
}

void Translator::add_modifiers(const Tree& form, Select& select) {
  if (const Tree* having = form.find(Kind::kHaving)) select.having = expressions(having->children);
  if (const Tree* order = form.find(Kind::kOrderBy)) {
    for (const Tree& key : order->children) {
      const bool descending = key.kind == Kind::kDescending;
      select.order_by.push_back({expression(descending ? key.children.front() : key), descending});
    }
  }
  if (const Tree* limit = form.find(Kind::kLimit)) select.limit = count(*limit);
  if (const Tree* offset = form.find(Kind::kOffset)) select.offset = count(*offset);
}

std::uint64_t Translator::count(const Tree& clause) {
  const Tree& written = clause.children.front();
  if (written.kind == Kind::kNumber && std::ranges::all_of(written.text, model::is_digit)) {
    // No result is long enough to tell larger counts apart.
    return model::parse_integer(written.text).value_or(std::numeric_limits<std::int64_t>::max());
  }
  const model::Value param = context_.terms.denoted(term(written).constant);
  if (written.kind == Kind::kNumber || param.kind() != model::Kind::kInteger || param.as_integer() < 0) {
    fail(written.span, fmt::format("{} takes a whole number without a sign",
                                   clause.kind == Kind::kLimit ? "LIMIT" : "OFFSET"));
  }
  return param.as_integer();
}

}  // namespace semcep::sparql::syntax
