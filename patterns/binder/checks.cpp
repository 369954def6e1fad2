#include "patterns/binder/checks.h"

#include <algorithm>

#include <fmt/core.h>

#include "sparql/analysis.h"
#include "sparql/compiled_expression.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Expression;
using sparql::Function;
using sparql::Pattern;

class Checker {
 public:
  Checker(Context& context, const Families& families) : context_(context), families_(families) {}

  void expression(const Expression& node) const {
    if (node.op != Expression::Op::kCall) return;
    switch (node.function) {
      case Function::kRand:
      case Function::kUuid:
      case Function::kStrUuid:
        return context_.error(node.span,
                              fmt::format("{} would change from run to run", context_.text(node.span)),
                              "derive the value from the event instead, as MD5(STR(...)) does");
      case Function::kUnknown:
        return context_.error(
            node.span, fmt::format("there is no function <{}>", context_.terms.text(node.constant)),
            "there are SPARQL's own functions, casts such as xsd:double(...), and XPath's math:");
      case Function::kRegex: return regex(node, 2);
      case Function::kReplace: return regex(node, 3);
      case Function::kEqual:
      case Function::kNotEqual:
      case Function::kIn:
      case Function::kNotIn: return comparison(node);
      case Function::kLess:
      case Function::kLessOrEqual:
      case Function::kGreater:
      case Function::kGreaterOrEqual: return ordering(node);
      default: return;
    }
  }

  void pattern(const Pattern& node, const sparql::Variables& variables) const {
    for (const sparql::TriplePattern& triple : node.triples) {
      if (triple.path) continue;  // it may lead backwards from a literal
      resource(triple.subject, "subject");
      resource(triple.predicate, "property");
    }
    if (node.op == Pattern::Op::kMinus) minus(node, variables);
    if (node.op == Pattern::Op::kService) service(node);
  }

 private:
  [[nodiscard]] Family family(const Expression& node) const {
    return family_of(node, families_, context_.terms);
  }

  [[nodiscard]] std::optional<std::string_view> string(const Expression& node) const {
    if (node.op != Expression::Op::kConstant || node.constant.kind() != model::Kind::kString)
      return std::nullopt;
    return context_.terms.text(node.constant);
  }

  void regex(const Expression& call, std::size_t flags_argument) const {
    const auto pattern = string(call.arguments[1]);
    const auto flags = flags_argument < call.arguments.size() ? string(call.arguments[flags_argument]) : "";
    if (!pattern || !flags) return;
    if (const std::string problem = sparql::regex_problem(*pattern, *flags); !problem.empty()) {
      context_.error(call.arguments[1].span, "this regular expression is wrong: " + problem,
                     "the syntax is RE2's, which has no backreferences and no lookaround");
    }
  }

  void comparison(const Expression& call) const {
    const Family left = family(call.arguments.front());
    for (std::size_t i = 1; i < call.arguments.size(); ++i) {
      const Family right = family(call.arguments[i]);
      if (!differ(left, right)) continue;
      const bool is_list = call.function == Function::kIn || call.function == Function::kNotIn;
      const bool is_negated = call.function == Function::kNotEqual || call.function == Function::kNotIn;
      context_.warning(is_list ? call.arguments[i].span : call.span,
                       fmt::format("this compares {} with {}, {}", describe(left), describe(right),
                                   is_negated ? "so its outcome never changes" : "which can never hold"),
                       std::string(conversion_hint(left)));
    }
  }

  void ordering(const Expression& call) const {
    if (family(call.arguments[0]) != Family::kIri && family(call.arguments[1]) != Family::kIri) {
      return comparison(call);
    }
    context_.warning(call.span, "IRIs have no order, so this can never hold",
                     "compare their texts, with STR(...)");
  }

  void resource(const sparql::Node& node, std::string_view role) const {
    const Family found = family_of(node.slot, families_);
    if (!differ(found, Family::kIri)) return;
    context_.warning(node.span,
                     fmt::format("{} is {}, which is never the {} of a triple", context_.text(node.span),
                                 describe(found), role),
                     "declare the attribute as an IRI, or compute one: node IRI = <http://example.org/{id}>");
  }

  void minus(const Pattern& node, const sparql::Variables& variables) const {
    const sparql::Slots shared =
        sparql::common(sparql::in_scope(node.children[0]), sparql::in_scope(node.children[1]));
    const auto is_variable = [&](Slot slot) {
      return variables[slot].role != sparql::Variable::Role::kParameter;
    };
    if (std::ranges::any_of(shared, is_variable)) return;
    context_.error(node.span,
                   "this MINUS shares no variable with what comes before it, so it removes nothing",
                   "write FILTER NOT EXISTS { ... }");
  }

  void service(const Pattern& node) const {
    if (node.silent) {
      context_.error(node.span, "SERVICE SILENT would make matches depend on whether the source answers",
                     "leave out SILENT; --kb-on-error says what a failure does");
    }
    if (node.name.is_variable()) {
      return context_.error(node.name.span, "a SERVICE cannot be a variable",
                            "write the name of a KNOWLEDGE source");
    }
    if (node.name.constant.kind() != model::Kind::kString) return;
    const std::string name(context_.terms.text(node.name.constant));
    std::vector<std::string> names = context_.options.knowledge_names;
    for (const KnowledgeSource& source : context_.program.knowledge) names.push_back(source.name);
    std::erase(names, "");
    if (std::ranges::count(names, name) > 0 || context_.is_excused(name)) return;
    context_.error(
        node.name.span, fmt::format("there is no knowledge source '{}'", name),
        suggestion(name, names,
                   fmt::format("declare it first, as KNOWLEDGE {0} \"...\", or give --kb {0}=...", name)));
  }

  Context& context_;
  const Families& families_;
};

}  // namespace

void check_block(Context& context, sparql::Block& block, const sparql::Variables& variables,
                 const Families& families) {
  const Checker checker(context, families);
  const sparql::Visitor visitor{[&](const Pattern& node) { checker.pattern(node, variables); },
                                [&](const Expression& node) { checker.expression(node); }};
  sparql::walk(block.body, visitor);
  for (Expression& filter : block.filters) sparql::walk(filter, visitor);
}

void check_pattern(Context& context, Pattern& pattern, const sparql::Variables& variables) {
  sparql::Block block{std::move(pattern)};
  check_block(context, block, variables, {});
  pattern = std::move(block.body);
}

void check_formula(Context& context, Expression& expression, const Families& families) {
  const Checker checker(context, families);
  sparql::walk(expression, {.expression = [&](Expression& node) {
                 if (node.op != Expression::Op::kExists) return checker.expression(node);
                 context.error(
                     node.span, "EXISTS can stand only in a block",
                     "in a step's block, write FILTER EXISTS { ... } or BIND (EXISTS { ... } AS ?found)");
                 node = {};
               }});
}

void check_aggregate(Context& context, const Expression& aggregate, Family argument) {
  const bool adds =
      aggregate.aggregate == sparql::Aggregate::kSum || aggregate.aggregate == sparql::Aggregate::kAvg;
  if (!adds || argument == Family::kDuration || !differ(argument, Family::kNumber)) return;
  context.error(aggregate.span,
                fmt::format("{} cannot add up {}", context.text(aggregate.span), describe(argument)),
                "SUM and AVG take numbers; MIN, MAX, FIRST, LAST and COUNT take any type");
}

}  // namespace semcep::patterns::binder
