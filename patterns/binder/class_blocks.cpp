// From a class expression to plain SPARQL, kept as flat as it can be.
#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "model/vocabulary.h"
#include "patterns/binder/definitions.h"
#include "patterns/binder/graphs.h"
#include "sparql/analysis.h"

namespace semcep::patterns::binder {
namespace {

using model::Value;
using sparql::Expression;
using sparql::Function;
using sparql::make_call;
using sparql::make_constant;
using sparql::make_variable;
using sparql::Node;
using sparql::Pattern;
using sparql::TriplePattern;
using Class = syntax::ClassExpression;
using Op = Class::Op;

// Both count the operands of an expression in which earlier definitions are spelled out.
constexpr std::size_t kLargest = 1000;
constexpr std::size_t kDeepest = 128;
// Up to these, `min n` names its fillers one by one. Beyond, it counts them.
constexpr std::int64_t kMostCopies = 3;
constexpr std::size_t kLargestCopy = 4;

constexpr std::string_view kThing = "http://www.w3.org/2002/07/owl#Thing";
constexpr std::string_view kNothing = "http://www.w3.org/2002/07/owl#Nothing";

Expression combined(Function function, std::vector<Expression> operands) {
  if (operands.empty()) return make_constant(Value::boolean(function == Function::kAnd));
  return operands.size() == 1 ? std::move(operands.front()) : make_call(function, std::move(operands));
}

// What must all hold of one node. Its triples and parts, if it has any, bind that node.
struct Conjunction {
  std::vector<TriplePattern> triples;
  std::vector<Pattern> parts;
  std::vector<Expression> filters;

  [[nodiscard]] bool is_test() const { return triples.empty() && parts.empty(); }

  void add(Conjunction more) {
    std::ranges::move(more.triples, std::back_inserter(triples));
    std::ranges::move(more.parts, std::back_inserter(parts));
    std::ranges::move(more.filters, std::back_inserter(filters));
  }

  Pattern take_body() {
    if (!triples.empty() || parts.empty()) parts.insert(parts.begin(), {.triples = std::move(triples)});
    return parts.size() == 1 ? std::move(parts.front())
                             : Pattern{.op = Pattern::Op::kJoin, .children = std::move(parts)};
  }

  Pattern group() && { return sparql::make_filter(take_body(), std::move(filters)); }
};

Conjunction negation(Conjunction positive) {
  Expression holds{.op = Expression::Op::kExists};
  if (positive.is_test()) {
    // A comparison of unlike values is an error, which `!` alone would leave one.
    holds = combined(Function::kAnd, std::move(positive.filters));
    const bool is_negated = holds.op == Expression::Op::kCall && holds.function == Function::kNot;
    if (is_negated) return {.filters = std::move(holds.arguments)};
    holds = make_call(Function::kCoalesce, {std::move(holds), make_constant(Value::boolean(false))});
  } else {
    holds.pattern.push_back(std::move(positive).group());
  }
  return {.filters = {make_call(Function::kNot, {std::move(holds)})}};
}

// A variable, with a triple that binds it.
struct Focus {
  Slot slot = sparql::kNoSlot;
  TriplePattern anchor;
};

class Translator {
 public:
  Translator(Context& context, sparql::Variables& variables, model::Span span)
      : context_(context), terms_(context.terms), variables_(variables), span_(span) {}

  sparql::Block block(const Class& expression) {
    const Slot subject = fresh();
    const Focus focus{subject, role_triple(subject, kSubject, span_, terms_)};
    Conjunction whole{.triples = {focus.anchor}};
    whole.add(about(focus, expression));
    return {whole.take_body(), std::move(whole.filters), span_};
  }

  [[nodiscard]] bool is_too_large() const { return size_ > kLargest; }

 private:
  Conjunction about(const Focus& focus, const Class& expression) {
    size_ += depth_ < kDeepest ? 1 : kLargest;
    if (is_too_large()) return {};
    ++depth_;
    Conjunction result = by_form(focus, expression);
    --depth_;
    return result;
  }

  Conjunction by_form(const Focus& focus, const Class& expression) {
    const auto count = [&] { return expression.count.value.as_integer(); };
    Conjunction all;
    switch (expression.op) {
      case Op::kName: return named(focus, expression);
      case Op::kOr: return any(focus, expression.operands);
      case Op::kNot: return negation(about(focus, expression.operands.front()));
      case Op::kOneOf: return {.filters = {is_among(focus.slot, expression.values)}};
      case Op::kValue: return has_value(focus, expression);
      case Op::kSome: return more_than(0, focus, expression);
      case Op::kMin: return more_than(count() - 1, focus, expression);
      case Op::kMax: return negation(more_than(count(), focus, expression));
      case Op::kAnd:
        for (const Class& operand : expression.operands) all.add(about(focus, operand));
        break;
      case Op::kExactly:
        all = more_than(count() - 1, focus, expression);
        all.add(negation(more_than(count(), focus, expression)));
        break;
      case Op::kOnly: {
        const Focus filler = step(focus, expression);
        all.triples = {filler.anchor};
        all.add(negation(about(filler, expression.operands.front())));
        return negation(std::move(all));
      }
      case Op::kCompare: {
        const Focus filler = step(focus, expression);
        return {.triples = {filler.anchor},
                .filters = range_tests(filler.slot, {}, expression.facets, terms_)};
      }
    }
    return all;
  }

  Conjunction named(const Focus& focus, const Class& expression) {
    if (expression.definition)
      return about(focus, context_.definitions.expressions.at(*expression.definition));
    const std::string_view iri = terms_.text(expression.name.term);
    if (iri == kThing) return {};
    if (iri == kNothing) return {.filters = {make_constant(Value::boolean(false))}};
    if (is_datatype(iri)) return {.filters = range_tests(focus.slot, iri, expression.facets, terms_)};
    return {.triples = {
                triple(variable(focus.slot), terms_.iri(model::iri::kType), constant(expression.name.term))}};
  }

  Conjunction any(const Focus& focus, const std::vector<Class>& operands) {
    std::vector<Conjunction> branches;
    branches.reserve(operands.size());
    for (const Class& operand : operands) branches.push_back(about(focus, operand));
    if (std::ranges::all_of(branches, &Conjunction::is_test)) {
      std::vector<Expression> tests;
      tests.reserve(branches.size());
      for (Conjunction& branch : branches)
        tests.push_back(combined(Function::kAnd, std::move(branch.filters)));
      return {.filters = {combined(Function::kOr, std::move(tests))}};
    }
    Pattern alternatives{.op = Pattern::Op::kUnion, .span = span_};
    for (Conjunction& branch : branches) {
      if (branch.is_test()) branch.triples = {focus.anchor};  // its filters see only its own variables
      Pattern group = std::move(branch).group();
      if (group.op == Pattern::Op::kUnion) {
        std::ranges::move(group.children, std::back_inserter(alternatives.children));
      } else {
        alternatives.children.push_back(std::move(group));
      }
    }
    return {.parts = {std::move(alternatives)}};
  }

  static Expression is_among(Slot slot, const std::vector<syntax::Entity>& values) {
    std::vector<Expression> arguments{make_variable(slot)};
    for (const syntax::Entity& value : values) arguments.push_back(make_constant(value.term));
    return make_call(values.size() == 1 ? Function::kEqual : Function::kIn, std::move(arguments));
  }

  // Only an IRI or a string is equal to nothing but itself.
  Conjunction has_value(const Focus& focus, const Class& restriction) {
    const Value value = restriction.values.front().term;
    if (value.kind() == model::Kind::kIri || value.kind() == model::Kind::kString)
      return {.triples = {link(focus, restriction, constant(value))}};
    const Focus filler = step(focus, restriction);
    return {.triples = {filler.anchor}, .filters = {is_among(filler.slot, restriction.values)}};
  }

  // Adds one more filler of the restriction, and returns its variable.
  Slot add_filler(Conjunction& all, const Focus& focus, const Class& restriction) {
    const Focus filler = step(focus, restriction);
    all.triples.push_back(filler.anchor);
    if (!restriction.operands.empty()) all.add(about(filler, restriction.operands.front()));
    return filler.slot;
  }

  Conjunction more_than(std::int64_t count, const Focus& focus, const Class& restriction) {
    if (count < 0) return {};
    const std::size_t before = size_;
    Conjunction all;
    std::vector<Slot> fillers{add_filler(all, focus, restriction)};
    if (count == 0) return all;
    // The solutions of copies multiply, so they must have no variables of their own.
    const bool is_flat = variables_.size() == fillers.front() + 1;
    if (count >= kMostCopies || size_ - before > kLargestCopy || !is_flat)
      return counted(std::move(all), focus, fillers.front(), count);
    while (std::ssize(fillers) <= count) {
      const Slot next = add_filler(all, focus, restriction);
      for (const Slot other : fillers) {
        all.filters.push_back(make_call(
            Function::kNot, {make_call(Function::kSameTerm, {make_variable(other), make_variable(next)})}));
      }
      fillers.push_back(next);
    }
    return all;
  }

  // { SELECT ?focus { ... } GROUP BY ?focus HAVING (COUNT(DISTINCT ?filler) > count) }
  [[nodiscard]] Conjunction counted(Conjunction one, const Focus& focus, Slot filler,
                                    std::int64_t count) const {
    const Expression fillers{.op = Expression::Op::kAggregate,
                             .aggregate = sparql::Aggregate::kCount,
                             .distinct = true,
                             .arguments = {make_variable(filler)}};
    Pattern subquery{.op = Pattern::Op::kSelect, .span = span_};
    subquery.select.push_back(
        {.where = std::move(one).group(),
         .grouped = true,
         .group_by = {{.slot = focus.slot}},
         .having = {make_call(Function::kGreater, {fillers, make_constant(Value::integer(count))})},
         .projection = {{.slot = focus.slot}}});
    return {.parts = {std::move(subquery)}};
  }

  // To a new variable, by the property of the restriction.
  Focus step(const Focus& from, const Class& restriction) {
    const Slot slot = fresh();
    return {slot, link(from, restriction, variable(slot))};
  }

  [[nodiscard]] TriplePattern link(const Focus& from, const Class& restriction, const Node& to) const {
    TriplePattern forwards = triple(variable(from.slot), restriction.name.term, to);
    if (restriction.inverse) std::swap(forwards.subject, forwards.object);
    return forwards;
  }

  [[nodiscard]] TriplePattern triple(const Node& subject, Value property, const Node& object) const {
    return {.subject = subject, .predicate = constant(property), .object = object, .span = span_};
  }
  [[nodiscard]] Node variable(Slot slot) const { return {.slot = slot, .span = span_}; }
  [[nodiscard]] Node constant(Value term) const { return {.constant = term, .span = span_}; }

  Slot fresh() {
    variables_.push_back({.role = sparql::Variable::Role::kHidden, .span = span_});
    return static_cast<Slot>(variables_.size() - 1);
  }

  Context& context_;
  model::TermTable& terms_;
  sparql::Variables& variables_;
  model::Span span_;
  std::size_t size_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

bool add_class_block(Context& context, const Class& expression, LogicalEvent& event) {
  Translator translator(context, event.variables, expression.span);
  event.step.block = translator.block(expression);
  if (!translator.is_too_large()) return true;
  context.error(expression.span,
                fmt::format("with the definitions that it names, this has more than {} parts or {} levels",
                            kLargest, kDeepest),
                "define some of its classes in the ontology");
  return false;
}

}  // namespace semcep::patterns::binder
