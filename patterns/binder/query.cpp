// A windowed query as a statement: its name, its mode and its columns.
#include "patterns/binder/query.h"

#include <algorithm>

#include <fmt/core.h>

#include "patterns/binder/checks.h"
#include "patterns/binder/query_windows.h"
#include "patterns/binder/statements.h"
#include "patterns/query.h"
#include "sparql/analysis.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Expression;
using sparql::Pattern;
using sparql::StreamOperator;
using Form = sparql::Query::Form;

// What CONSTRUCT writes for `@`.
constexpr std::string_view kResultTime = "http://www.w3.org/ns/sosa/resultTime";

void refuse_terms_of_patterns(Context& context, Pattern& whole, const sparql::Variables& variables) {
  for (const sparql::Variable& variable : variables) {
    if (variable.role != sparql::Variable::Role::kParameter) continue;
    context.error(variable.span, fmt::format("a query has no attribute or alias '{}'", variable.name),
                  "it reads an event's attributes as triples, and a variable starts with '?'");
  }
  sparql::walk(whole, {.expression = [&](const Expression& node) {
                 const bool needs_order =
                     node.op == Expression::Op::kAggregate
                         ? node.aggregate == sparql::Aggregate::kFirst ||
                               node.aggregate == sparql::Aggregate::kLast
                         : node.op == Expression::Op::kCall && node.function == sparql::Function::kPrev;
                 if (!needs_order) return;
                 context.error(node.span,
                               "the triples of a window have no order, so a query has no FIRST, LAST or PREV",
                               "bind their times with @, and sort by these");
               }});
}

void check_filter_variables(Context& context, Pattern& whole, const sparql::Variables& variables) {
  sparql::Slots bound;
  sparql::walk(whole, {.pattern = [&](const Pattern& part) {
                 bound = sparql::united(bound, sparql::in_scope(part));
                 for (const sparql::Select& select : part.select) {
                   for (const sparql::Assignment& key : select.group_by)
                     bound = sparql::united(bound, {key.slot});
                 }
               }});
  std::vector<std::string> names(bound.size());
  std::ranges::transform(bound, names.begin(), [&](Slot slot) {
    return slot == sparql::kNoSlot ? "" : "?" + variables[slot].name;
  });
  sparql::walk(whole, {.expression = [&](const Expression& node) {
                 if (node.op != Expression::Op::kVariable || sparql::contains(bound, node.slot) ||
                     variables[node.slot].role == sparql::Variable::Role::kParameter)
                   return;
                 const std::string name = context.text(node.span);
                 if (name.starts_with('$')) return context.report_undeclared({.span = node.span});
                 context.warning(node.span, fmt::format("nothing binds {}", name),
                                 suggestion(name, names, "bind it in a triple"));
               }});
}

void settle_mode(Context& context, const syntax::Query& written, Query& query) {
  for (const QueryWindow& window : query.windows) query.steps.push_back(window.size.step);
  if (written.every) query.steps = {context.period(*written.every).value_or(0)};
  std::erase(query.steps, 0);
  std::ranges::sort(query.steps);
  query.steps.erase(std::ranges::unique(query.steps).begin(), query.steps.end());

  const std::optional<StreamOperator> inner = written.body.reports;
  if (written.reports && inner && inner != written.reports)
    context.error(written.name->span, "this query names two operators", "keep the one after REGISTER");
  const bool has_step = query.is_pulled() || std::ranges::any_of(query.windows, [](const QueryWindow& each) {
                          return each.size.stride > 1;
                        });
  query.reports = written.reports.value_or(
      inner.value_or(has_step ? StreamOperator::kRelation : StreamOperator::kInsertions));

  for (const sparql::WrittenWindow& window : written.body.windows) {
    if (!query.is_pulled() || window.size.length > 0) continue;
    context.warning(window.span,
                    "this window is always empty, since a query with a step sees only earlier events",
                    "give it a RANGE");
  }
}

model::ResultSchema result_of(const std::string& name, const sparql::Query& body) {
  if (body.form == Form::kAsk) return {name, {{"answer"}}};
  if (body.form == Form::kConstruct)
    return {
        name, {{"triples", model::ResultColumn::Shape::kObjects, {"subject", "predicate", "object"}}}, true};
  std::vector<std::string> taken{"event", "time", "start"};
  for (const sparql::Assignment& column : body.select.projection)
    taken.push_back(body.variables[column.slot].name);
  model::ResultSchema result{name};
  for (std::size_t column = 3; column < taken.size(); ++column) {
    std::string spelled = taken[column];
    if (std::ranges::count(taken, spelled) > 1) {
      while (std::ranges::count(taken, spelled) > 0) spelled += '_';
    }
    result.columns.push_back({spelled});
  }
  return result;
}

}  // namespace

Reasoner reasoner_of(Context& context, const syntax::Name& name, syntax::Query written) {
  if (written.body.windows.empty()) {
    context.error(name.span, "this query reads no stream",
                  "add a window, as in FROM STREAM <...> [RANGE 1m STEP 1m]; 'semcep kb query' asks the "
                  "knowledge once");
  }

  Query query{.body = std::move(written.body.query), .static_graphs = written.body.from};
  Pattern whole{.op = Pattern::Op::kSelect, .select = {std::move(query.body.select)}};
  refuse_terms_of_patterns(context, whole, query.body.variables);
  check_pattern(context, whole, query.body.variables);
  check_filter_variables(context, whole, query.body.variables);
  Reasoner reasoner{.name = name.value, .span = name.span};
  bind_windows(context, written.body, whole, query, reasoner.sources);
  query.body.select = std::move(whole.select.front());
  settle_mode(context, written, query);
  for (sparql::TriplePattern& triple : query.body.construct) {
    model::Value& property = triple.predicate.constant;
    if (property == context.terms.iri(sparql::kAt)) property = context.terms.iri(kResultTime);
  }
  reasoner.query = std::make_shared<const Query>(std::move(query));
  return reasoner;
}

void bind_query(Context& context, syntax::Query written) {
  const model::Span span = written.body.span;
  const syntax::Entity name =
      written.name.value_or(syntax::Entity{{"Query", {span.file, span.begin, span.begin + 3}}});
  if (!written.name && context.find(name) != nullptr) {
    return context.error(name.span, "only one query can go without a name",
                         "put REGISTER QUERY Name AS before each");
  }
  Reasoner reasoner = reasoner_of(context, name, std::move(written));

  Program& program = context.program;
  context.declare(name, {.producer = program.producers.size()});
  program.producers.push_back({.kind = Producer::Kind::kReasoner,
                               .index = program.reasoners.size(),
                               .result = result_of(name.value, reasoner.query->body),
                               .span = name.span});
  program.reasoners.push_back(std::move(reasoner));
}

}  // namespace semcep::patterns::binder
