// Building, comparing and substituting in expressions.
#pragma once

#include <functional>
#include <vector>

#include "planner/unfolding/context.h"

namespace semcep::planner::unfolding {

// Gives the term that takes a variable's place.
using Substitution = std::function<Node(Slot)>;

void substitute(Node& node, const Substitution& substitution);
void substitute(TriplePattern& triple, const Substitution& substitution);
// Also in the triples of EXISTS.
void substitute(Expression& expression, const Substitution& substitution);

Expression expression_of(const Node& node);
// None for a call, an EXISTS or an error.
std::optional<Node> node_of(const Expression& expression);

Expression truth(bool value);
Expression negated(Expression expression);
Expression same_term(const Node& left, const Node& right);
Expression not_literal(const Node& node);
// These two keep what a FILTER sees, which is whether the result is true.
Expression all_of(std::vector<Expression> operands);
Expression any_of(std::vector<Expression> operands);
// True where `filter` holds, and else false, never an error.
Expression definite(Expression filter);

bool is_call(const Expression& expression, sparql::Function function);
bool is_truth(const Expression& expression, bool value);
// Whether it is `sameTerm(?slot, constant)`.
bool fixes_slot(const Expression& filter);
// Whether it gives nothing but booleans and errors.
bool is_boolean(const Expression& expression);
// Whether an error in any argument is an error of the call.
bool is_strict(const Expression& call);
// Whether it is sure to be an error while `slot` is unbound.
bool needs(const Expression& expression, Slot slot);
bool reads_columns_alone(const Expression& expression, const Context& context);
std::size_t size_of(const Expression& expression);

// Names each slot by its number.
std::string identity_of(const Pattern& pattern, const Context& context);
bool same(const Expression& left, const Expression& right, const Context& context);
bool contains(const std::vector<Expression>& list, const Expression& wanted, const Context& context);

}  // namespace semcep::planner::unfolding
