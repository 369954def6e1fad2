// Evaluates as much of an expression as constants, declared types and a conjunction's triples decide.
#pragma once

#include "planner/unfolding/conjunction.h"

namespace semcep::planner::unfolding {

// It has the same value wherever `known` holds. An error is an unbound constant.
Expression simplified(Expression expression, const Conjunction& known, const Context& context);
// It holds just where `filter` does. If it is a constant, it is true or false.
Expression simplified_filter(Expression filter, const Conjunction& known, const Context& context);

}  // namespace semcep::planner::unfolding
