#include "enrichment/graphs/sensitivity.h"

#include <algorithm>

#include "sparql/analysis.h"

namespace semcep::enrichment {
namespace {

using sparql::Expression;
using sparql::Function;
using sparql::Pattern;
using Op = Expression::Op;
using Reach = Sensitivity::Reach;

bool is_call(const Expression& expression, std::initializer_list<Function> functions) {
  return expression.op == Op::kCall && std::ranges::count(functions, expression.function) != 0;
}

bool is_term(const Expression& expression) {
  return expression.op == Op::kConstant || expression.op == Op::kVariable;
}

bool is_plain_count(const Expression& expression) {
  return expression.op == Op::kAggregate && expression.aggregate == sparql::Aggregate::kCount &&
         std::ranges::all_of(expression.arguments, is_term);
}

// Whether the same arguments always give the same value, whatever the triples.
bool is_pure(const Expression& expression) {
  using enum Function;
  return expression.op != Op::kExists && expression.op != Op::kAggregate &&
         !is_call(expression, {kBnode, kUuid, kStrUuid, kRand, kNow, kPrev}) &&
         std::ranges::all_of(expression.arguments, is_pure);
}

// Whether it neither reads the text of an IRI or a blank node, nor makes one. In a probe, DATATYPE of the
// probed term does no harm: it is an error for all but literals.
bool is_blind_to_names(const Expression& expression, bool in_probe) {
  using enum Function;
  if (is_term(expression) || is_plain_count(expression)) return true;
  if (in_probe && is_call(expression, {kDatatype})) return expression.arguments.front().op == Op::kVariable;
  return is_call(expression, {kOr,          kAnd,      kNot,
                              kEqual,       kNotEqual, kLess,
                              kLessOrEqual, kGreater,  kGreaterOrEqual,
                              kIn,          kNotIn,    kAdd,
                              kSubtract,    kMultiply, kDivide,
                              kPlus,        kNegate,   kBound,
                              kIf,          kCoalesce, kSameTerm,
                              kIsIri,       kIsBlank,  kIsLiteral,
                              kIsNumeric,   kLang,     kAbs,
                              kRound,       kCeil,     kFloor}) &&
         std::ranges::all_of(expression.arguments, [&](const Expression& argument) {
           return is_blind_to_names(argument, in_probe);
         });
}

bool compares_counts(const Expression& expression) {
  using enum Function;
  return is_call(expression, {kEqual, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual}) &&
         std::ranges::all_of(expression.arguments, [](const Expression& argument) {
           return argument.op == Op::kConstant || is_plain_count(argument);
         });
}

// What it computes may also happen to be one of the event's literals.
void add_value(Sensitivity& found, const Expression& expression) {
  if (is_term(expression)) return;
  found.reach =
      std::max(found.reach, is_blind_to_names(expression, false) ? Reach::kLiterals : Reach::kAllTerms);
}

void add_select(Sensitivity& found, const sparql::Select& select) {
  if (select.limit || select.offset != 0) found.reach = Reach::kAllTerms;
  found.add(select.where);
  for (const Expression& filter : select.having) found.add_filter(filter);
  for (const auto* assignments : {&select.group_by, &select.projection}) {
    for (const sparql::Assignment& assignment : *assignments) {
      if (assignment.expression) add_value(found, *assignment.expression);
    }
  }
}

void add_constants(const sparql::Path& path, std::vector<model::Value>& constants) {
  constants.push_back(path.iri);
  for (const sparql::Path& part : path.parts) add_constants(part, constants);
}

}  // namespace

void Sensitivity::add(const Pattern& pattern) {
  // Their terms are not those of the default graph, where mentions are looked for.
  if (pattern.op == Pattern::Op::kGraph || pattern.op == Pattern::Op::kService) reach = Reach::kAllTerms;
  for (const Pattern& child : pattern.children) add(child);
  for (const sparql::Select& select : pattern.select) add_select(*this, select);
  for (const Expression& expression : pattern.expressions) {
    pattern.op == Pattern::Op::kExtend ? add_value(*this, expression) : add_filter(expression);
  }
}

void Sensitivity::add_filter(const Expression& filter) {
  if (is_call(filter, {Function::kBound}) || compares_counts(filter)) return;
  if (is_call(filter, {Function::kSameTerm}) && std::ranges::all_of(filter.arguments, is_term)) return;
  if (filter.op == Op::kExists) {
    add(filter.pattern.front());
  } else if (is_pure(filter) && sparql::mentioned(filter).size() <= 1) {
    probes.push_back({filter, !is_blind_to_names(filter, true)});
    sparql::for_each_slot(probes.back().condition, [](sparql::Slot& slot) { slot = 0; });
  } else if (is_call(filter, {Function::kAnd, Function::kOr, Function::kNot})) {
    for (const Expression& operand : filter.arguments) add_filter(operand);
  } else {
    add_value(*this, filter);
  }
}

void add_constants(Pattern pattern, std::vector<model::Value>& constants) {
  const auto add_rows = [&](const Pattern& values) {
    constants.insert(constants.end(), values.rows.cells().begin(), values.rows.cells().end());
  };
  const auto add_own = [&](const Pattern& part) {
    add_rows(part);
    for (const sparql::Select& select : part.select) {
      if (select.values) add_rows(*select.values);
    }
    for (const sparql::TriplePattern& triple : part.triples) {
      constants.insert(constants.end(),
                       {triple.subject.constant, triple.predicate.constant, triple.object.constant});
      if (triple.path) add_constants(*triple.path, constants);
    }
  };
  sparql::walk(pattern, {add_own, [&](const Expression& part) { constants.push_back(part.constant); }});
  std::erase(constants, model::Value());
}

}  // namespace semcep::enrichment
