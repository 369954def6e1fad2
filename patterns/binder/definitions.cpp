// Settles the names of a class expression, and makes a logical event of it.
#include "patterns/binder/definitions.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "model/vocabulary.h"
#include "patterns/binder/graphs.h"
#include "patterns/binder/statements.h"
#include "sparql/compiled_expression.h"

namespace semcep::patterns::binder {
namespace {

using Class = syntax::ClassExpression;
using Op = Class::Op;
using sparql::Function;

// What the Manchester syntax writes without a prefix.
constexpr std::array<std::string_view, 2> kOwlClasses = {"Thing", "Nothing"};
constexpr std::array<std::string_view, 5> kXsdTypes = {"integer", "decimal", "float", "double", "string"};

class NameBinder {
 public:
  explicit NameBinder(Context& context) : context_(context), terms_(context.terms) {}

  void bind(Class& expression) {
    if (expression.op == Op::kName) class_name(expression);
    if (expression.op >= Op::kSome) in_default_prefix(expression.name);
    if (expression.op == Op::kMin || expression.op == Op::kMax || expression.op == Op::kExactly) {
      const auto count = context_.count(expression.count, 0);
      expression.count.value = model::Value::integer(static_cast<std::int64_t>(count.value_or(0)));
      is_whole = is_whole && count;
    }
    if (expression.op == Op::kNot || expression.op == Op::kOnly || expression.op == Op::kMax ||
        expression.op == Op::kExactly) {
      context_.warning(expression.keyword,
                       fmt::format("'{}' is read under a closed world", context_.text(expression.keyword)),
                       "what is not entailed counts as false, where OWL would leave it open");
    }
    for (syntax::Entity& value : expression.values) individual(value);
    for (const syntax::Facet& facet : expression.facets) check_facet(facet, expression);
    for (Class& operand : expression.operands) bind(operand);
  }

  bool is_whole = true;  // false after a mistake, here or in a statement that it relies on
  std::vector<std::size_t> defined_from;

 private:
  void refuse(model::Span span, std::string message, std::string hint) {
    context_.error(span, std::move(message), std::move(hint));
    is_whole = false;
  }

  void class_name(Class& expression) {
    syntax::Entity& name = expression.name;
    const bool is_bare = !name.term.is_bound();
    if (const Context::Symbol* symbol = context_.find(name); symbol != nullptr && !is_stream(*symbol)) {
      expression.definition = definition_of(*symbol, name);
    } else if (is_bare && context_.is_excused(name.value)) {
      is_whole = false;
    } else if (is_bare && std::ranges::count(kOwlClasses, name.value) > 0) {
      name.term = terms_.iri(std::string(model::iri::kOwl) + name.value);
    } else if (is_bare && std::ranges::count(kXsdTypes, name.value) > 0) {
      name.term = terms_.iri(std::string(model::xsd::kPrefix) + name.value);
    } else {
      in_default_prefix(name);
    }
    if (!expression.facets.empty() && !is_datatype(iri_of(name))) {
      refuse(name.span, fmt::format("{} is no datatype, so it has no facets", context_.text(name.span)),
             "write them as in hasValue some xsd:double[>= 40]");
    }
  }

  static bool is_stream(const Context::Symbol& symbol) {
    return symbol.source && !symbol.source->logical_event;
  }

  [[nodiscard]] std::string_view iri_of(const syntax::Entity& name) const {
    return name.term.is_bound() ? terms_.text(name.term) : std::string_view();
  }

  std::optional<std::size_t> definition_of(const Context::Symbol& symbol, const syntax::Entity& name) {
    const auto event = symbol.source ? symbol.source->logical_event : std::nullopt;
    if (!event || !context_.definitions.expressions.contains(*event)) {
      refuse(name.span, fmt::format("the event '{}' is not defined by a class", name.value),
             fmt::format("only an EVENT with subClassOf can stand here; a class of that name is written :{}",
                         name.value));
      return std::nullopt;
    }
    if (std::ranges::count(defined_from, *event) == 0) defined_from.push_back(*event);
    return event;
  }

  void in_default_prefix(syntax::Entity& name) {
    if (name.term.is_bound()) return;
    const auto& prefixes = context_.program.prologue.prefixes;
    if (const auto prefix = prefixes.find(""); prefix != prefixes.end()) {
      name.term = terms_.iri(prefix->second + name.value);
    } else {
      refuse(name.span, fmt::format("'{0}' stands for :{0}, but the prefix ':' is not declared", name.value),
             "declare it first: PREFIX : <...>");
    }
  }

  void individual(syntax::Entity& value) {
    if (value.term.is_bound() || !value.value.empty()) return in_default_prefix(value);
    context_.report_undeclared({.span = value.span});
    is_whole = false;
  }

  void check_facet(const syntax::Facet& facet, const Class& owner) {
    const syntax::Constant& limit = facet.limit;
    const bool is_textual = facet.of_length || facet.test == Function::kRegex;
    const bool is_order = facet.test != Function::kEqual && facet.test != Function::kNotEqual;
    if (!limit.value.is_bound()) {
      context_.report_undeclared(limit);
      is_whole = false;
    } else if (owner.op == Op::kName && is_numeric_datatype(iri_of(owner.name)) &&
               (is_textual || !terms_.denoted(limit.value).is_number())) {
      refuse(limit.span,
             fmt::format("{} is limited only by comparing it with a number", context_.text(owner.name.span)),
             "as in xsd:double[>= 40, < 60]");
    } else if (facet.of_length) {
      is_whole = context_.count(limit, 0) && is_whole;
    } else if (is_textual) {
      check_pattern(limit);
    } else if (is_order && limit.value.kind() == model::Kind::kIri) {
      refuse(limit.span, "IRIs have no order", "compare with a literal, or write 'value' for this very IRI");
    }
  }

  void check_pattern(const syntax::Constant& limit) {
    const auto pattern = context_.string(limit);
    is_whole = is_whole && pattern;
    if (const std::string problem = sparql::regex_problem(pattern.value_or(""), ""); !problem.empty()) {
      refuse(limit.span, "this regular expression is wrong: " + problem,
             "the syntax is RE2's, which has no backreferences and no lookaround");
    }
  }

  Context& context_;
  model::TermTable& terms_;
};

// Returns the new logical event.
std::optional<std::size_t> define(Context& context, const syntax::Name& name, Class expression) {
  const auto stream = stream_of_definitions(context, name.span);
  NameBinder names(context);
  names.bind(expression);
  if (!stream || !names.is_whole) return std::nullopt;
  LogicalEvent event{.name = name.value,
                     .step = {.alias = name.value, .source = {*stream}, .span = expression.span},
                     .definition = std::string(context.program.files.text(expression.span)),
                     .defined_from = std::move(names.defined_from)};
  if (!add_class_block(context, expression, event)) return std::nullopt;
  const std::size_t index = context.program.logical_events.size();
  context.program.logical_events.push_back(std::move(event));
  context.definitions.expressions.emplace(index, std::move(expression));
  return index;
}

Source source_of(const Context& context, std::size_t definition) {
  return {context.program.logical_events[definition].step.source.stream, definition};
}

}  // namespace

void bind_definition(Context& context, syntax::Definition definition) {
  const auto event = define(context, definition.name, std::move(definition.expression));
  if (!event) return context.excuse(definition.name.value);
  context.declare(definition.name, {.source = source_of(context, *event)});
}

std::optional<Source> bind_source(Context& context, const syntax::Entity& name) {
  if (!name.term.is_bound() || context.find(name) != nullptr) return context.source(name);
  auto& classes = context.definitions.classes;
  const std::string iri(context.terms.text(name.term));
  if (!classes.contains(iri)) {
    const syntax::Name written{std::string(context.program.files.text(name.span)), name.span};
    const auto event = define(context, written, {.name = name, .span = name.span});
    if (!event) return std::nullopt;
    classes.emplace(iri, *event);
  }
  return source_of(context, classes.at(iri));
}

}  // namespace semcep::patterns::binder
