// Questions about the algebra, and ways to walk it.
#pragma once

#include <functional>
#include <vector>

#include "sparql/algebra.h"

namespace semcep::sparql {

// Sorted, without duplicates.
using Slots = std::vector<Slot>;

bool contains(const Slots& slots, Slot slot);
Slots united(const Slots& left, const Slots& right);
Slots common(const Slots& left, const Slots& right);
Slots without(const Slots& left, const Slots& right);

// Every slot that occurs anywhere inside, EXISTS and subqueries included.
Slots mentioned(const Pattern& pattern);
Slots mentioned(const Expression& expression);
Slots mentioned(const TriplePattern& triple);

// The slots that some solution may bind (18.2.1), and those that every solution binds.
// A parameter in a triple counts as any variable does.
Slots in_scope(const Pattern& pattern);
Slots always_bound(const Pattern& pattern);

// Visit each occurrence of a slot in a fixed order, and may change it.
void for_each_slot(Pattern& pattern, const std::function<void(Slot&)>& visit);
void for_each_slot(Expression& expression, const std::function<void(Slot&)>& visit);

// Visit all that is nested inside, outermost first, through EXISTS and subqueries. Either may be empty.
struct Visitor {
  std::function<void(Pattern&)> pattern;
  std::function<void(Expression&)> expression;
};
void walk(Pattern& pattern, const Visitor& visitor);
void walk(Expression& expression, const Visitor& visitor);

bool has_exists(const Expression& expression);
// The operands of `&&`, however it is nested; or the expression itself.
std::vector<Expression> conjuncts(const Expression& expression);

Expression make_constant(model::Value value);
Expression make_variable(Slot slot);
Expression make_call(Function function, std::vector<Expression> arguments);
// `pattern` itself where there are no filters.
Pattern make_filter(Pattern pattern, std::vector<Expression> filters);

}  // namespace semcep::sparql
