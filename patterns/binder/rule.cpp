#include "patterns/binder/rule.h"

#include <algorithm>

#include <fmt/core.h>

#include "patterns/binder/checks.h"
#include "patterns/binder/statements.h"
#include "sparql/analysis.h"
#include "sparql/functions/extensions.h"

namespace semcep::patterns::binder {
namespace {

using model::Value;
using sparql::Expression;
using sparql::Function;
using sparql::Node;
using sparql::Slots;
using Effect = Rule::Effect;
using Origin = Predicate::Origin;
using Role = sparql::Variable::Role;

// Its evaluation recurses once for each.
constexpr std::size_t kMostCalculations = 1000;

bool is_variable(const syntax::RuleTerm& term) {
  return !term.last && term.term.op == Expression::Op::kVariable;
}

Slots read_by(const std::vector<Expression>& expressions) {
  return sparql::mentioned(sparql::make_filter({}, expressions));
}

class RuleBinder {
 public:
  RuleBinder(Context& context, Predicates& predicates, RuleDraft& draft)
      : context_(context), predicates_(predicates), draft_(draft) {}

  Rule bind(syntax::Rule written) && {
    rule_ = {.effect = written.effect,
             .tests = std::move(written.tests),
             .variables = std::move(written.variables)};
    for (const syntax::RuleLiteral& literal : written.literals) add_literal(literal);
    if (written.head) bind_head(*written.head);
    if (rule_.tests.size() > kMostCalculations) {
      context_.error(rule_.variables.back().span,
                     fmt::format("the atoms of this rule have more than {} calculations", kMostCalculations),
                     "split the rule");
      return {};
    }
    if (written.weight) bind_weight(std::move(*written.weight));
    add_comparisons(std::move(written.comparisons));
    for (Test& test : rule_.tests) {
      for (Expression& operand : test.operands) settle(operand);
    }
    check_safety();
    return std::move(rule_);
  }

 private:
  Predicate& predicate(std::size_t number) { return draft_.context.predicates[number]; }

  Node new_variable(model::Span span) {
    rule_.variables.push_back({"", Role::kHidden, span});
    return {static_cast<Slot>(rule_.variables.size() - 1), {}, span};
  }

  void assign(Slot target, const syntax::RuleTerm& term) {
    rule_.tests.push_back({term.last ? Test::Kind::kRange : Test::Kind::kAssign, {term.term}, {}, target});
    if (term.last) rule_.tests.back().operands.push_back(*term.last);
  }

  Node node_of(const syntax::RuleTerm& term) {
    if (is_variable(term)) return {term.term.slot, {}, term.term.span};
    if (!term.last && term.term.op == Expression::Op::kConstant)
      return {sparql::kNoSlot, term.term.constant, term.term.span};
    const Node node = new_variable(term.term.span);
    assign(node.slot, term);
    return node;
  }

  Atom atom_of(const syntax::RuleAtom& written) {
    Atom atom{predicates_.of(written)};
    for (const syntax::RuleTerm& term : written.arguments) atom.arguments.push_back(node_of(term));
    if (written.time) atom.time = node_of(*written.time);
    return atom;
  }

  // A number is spelled as its attribute's values are, so that they are one term.
  void convert_numbers(Atom& atom) {
    const Predicate& events = predicate(atom.predicate);
    for (std::size_t place = 0; events.origin == Origin::kEvents && place < atom.arguments.size(); ++place) {
      const Value number = context_.terms.denoted(atom.arguments[place].constant);
      if (!number.is_number()) continue;
      const model::AttributeType type =
          context_.program.streams[events.source->stream].schema.attributes[events.attributes[place]].type;
      const auto whole = static_cast<std::int64_t>(std::clamp(number.to_double(), -0x1p62, 0x1p62));
      Value& spelled = atom.arguments[place].constant;
      if (type == model::AttributeType::kDouble) {
        spelled = Value::real(number.to_double());
      } else if (type == model::AttributeType::kDecimal && number.kind() == model::Kind::kInteger) {
        spelled = Value::decimal({number.as_integer(), 0});
      } else if (type == model::AttributeType::kInteger && number.kind() != model::Kind::kInteger &&
                 static_cast<double>(whole) == number.to_double()) {
        spelled = Value::integer(whole);
      }
    }
  }

  void add_literal(const syntax::RuleLiteral& written) {
    Literal& literal =
        rule_.literals.emplace_back(Literal{atom_of(written.atom), {written.op}, written.negated});
    convert_numbers(literal.atom);
    if (written.op == RuleWindow::Op::kNone) return;
    const Origin origin = predicate(literal.atom.predicate).origin;
    const syntax::Constant length{written.length.constant, written.length.span};
    literal.window.counts_events = written.counts_events;
    literal.window.length =
        !written.counts_events && length.value.kind() != model::Kind::kInteger
            ? context_.duration(length).value_or(0) / draft_.clock
            : static_cast<std::int64_t>(context_.count(length, written.counts_events ? 1 : 0).value_or(1));
    if (literal.window.length == 0 && length.value.kind() == model::Kind::kDuration &&
        length.value != Value::duration(0))
      context_.warning(length.span, "this window is shorter than the CLOCK, so it has only the current point",
                       "lengthen it, or shorten the CLOCK");
    if (origin == Origin::kKnowledge || origin == Origin::kClock) {
      context_.error(length.span, "this atom has no history, so it takes no window",
                     "conclude an atom from it, and give that the window");
    } else if (written.counts_events && origin != Origin::kEvents && origin != Origin::kEventTriples) {
      context_.error(length.span, "a window of events takes only the atoms of events", "give it a duration");
    }
  }

  void bind_head(const syntax::RuleAtom& written) {
    rule_.head = atom_of(written);
    Predicate& head = predicate(rule_.head->predicate);
    const bool is_operation = rule_.effect >= Effect::kAdd;
    if (head.origin == Origin::kKnowledge && !is_operation) {
      context_.error(written.span, "a rule cannot conclude a triple of the knowledge",
                     "write add(triple(S, P, O)) to change a store");
    } else if (head.origin != Origin::kKnowledge && !head.other.empty()) {
      context_.error(written.span, "a rule concludes only for its own context",
                     "let the other one read it with a bridge rule");
    }
    (is_operation ? head.is_stored : head.is_concluded) = true;
    head.is_dated |= rule_.head->time.has_value();
  }

  void bind_weight(Expression weight) {
    sparql::walk(weight, {.expression = [&](Expression& node) {
                   const bool is_word =
                       node.op == Expression::Op::kConstant && node.constant.kind() == model::Kind::kString &&
                       context_.program.files.text(node.span) == context_.terms.text(node.constant);
                   if (is_word)
                     node.constant = Value::real(
                         value_of_weight({std::string(context_.terms.text(node.constant)), node.span}));
                 }});
    if (weight.op == Expression::Op::kConstant && !context_.terms.denoted(weight.constant).is_number())
      context_.error(weight.span, "this weight is no number", "write a number, an expression or a name");
    settle(weight);
    rule_.weight = std::move(weight);
  }

  double value_of_weight(const syntax::Name& name) {
    if (!context_.extensions.params.contains(name.value))
      bind_param(context_, {name, {Value::integer(1), name.span}});
    const Value value = context_.terms.denoted(context_.extensions.params.at(name.value));
    if (!value.is_number()) {
      context_.error(name.span, fmt::format("the PARAM {} is no number, so it is no weight", name.value),
                     "choose another name");
      return 1;
    }
    std::vector<std::pair<std::string, double>>& weights = draft_.context.weights;
    if (const std::pair entry(name.value, value.to_double()); std::ranges::count(weights, entry) == 0)
      weights.push_back(entry);
    return value.to_double();
  }

  void settle(Expression& expression) {
    check_formula(context_, expression, {});
    sparql::walk(expression, {.expression = [&](Expression& node) {
                   const bool is_call = node.op == Expression::Op::kCall;
                   if (is_call && node.function == Function::kExtension &&
                       context_.terms.text(node.constant).ends_with(fmt::format(":{}", sparql::kTimeOfPoint)))
                     node.arguments.push_back(sparql::make_constant(Value::duration(draft_.clock)));
                   const bool is_unsteady =
                       is_call && (node.function == Function::kNow || node.function == Function::kBnode ||
                                   node.function == Function::kPrev);
                   if (!is_unsteady && node.op != Expression::Op::kAggregate) return;
                   context_.error(node.span, "a rule has no NOW, BNODE, PREV or aggregate",
                                  "now(T) and @time(T) give the time, and a query can aggregate for it");
                 }});
  }

  // What positive atoms bind, and the tests from these.
  [[nodiscard]] Slots bound() const {
    Slots slots;
    for (const Literal& literal : rule_.literals) {
      if (literal.negated) continue;
      for (const Node& node : literal.atom.arguments) slots = sparql::united(slots, {node.slot});
      if (literal.atom.time) slots = sparql::united(slots, {literal.atom.time->slot});
    }
    for (std::size_t before = ~std::size_t{0}; slots.size() != before;) {
      before = slots.size();
      for (const Test& test : rule_.tests) {
        if (sparql::without(read_by(test.operands), slots).empty())
          slots = sparql::united(slots, {test.target});
      }
    }
    return slots;
  }

  // An `=` binds a variable that nothing else does.
  void add_comparisons(std::vector<syntax::Comparison> comparisons) {
    const auto binds = [&](const syntax::RuleTerm& target, const syntax::RuleTerm& value) {
      const Slots known = bound();
      const Slots read = read_by({value.term, value.last.value_or(Expression())});
      if (!is_variable(target) || sparql::contains(known, target.term.slot) ||
          !sparql::without(read, known).empty())
        return false;
      assign(target.term.slot, value);
      return true;
    };
    while (std::erase_if(comparisons, [&](const syntax::Comparison& each) {
             return each.op == Function::kEqual &&
                    (binds(each.left, each.right) || binds(each.right, each.left));
           }) > 0) {
    }
    const auto operand = [&](const syntax::RuleTerm& term) {
      return term.last ? sparql::make_variable(node_of(term).slot) : term.term;
    };
    for (const auto& [left, op, right] : comparisons) {
      std::vector<Expression> operands{operand(left), operand(right)};
      rule_.tests.push_back({Test::Kind::kCompare, std::move(operands), op});
    }
  }

  void check_safety() {
    Slots safe = bound();
    for (const Literal& literal : rule_.literals) {
      std::vector<Node> nodes = literal.atom.arguments;
      if (literal.atom.time) nodes.push_back(*literal.atom.time);
      for (const Node& node : nodes) {
        if (node.is_variable() && rule_.variables[node.slot].name == "_")
          safe = sparql::united(safe, {node.slot});
      }
    }
    for (Slot slot = 0; slot < rule_.variables.size(); ++slot) {
      const sparql::Variable& variable = rule_.variables[slot];
      if (variable.name.empty() || sparql::contains(safe, slot)) continue;
      context_.error(
          variable.span,
          fmt::format("{} is unsafe: no positive atom of the body binds it", context_.text(variable.span)),
          variable.role == Role::kParameter
              ? "in FILTER and BIND, a variable starts with '?'"
              : "add an atom that lists its values; under 'not', _ stands for any value");
    }
  }

  Context& context_;
  Predicates& predicates_;
  RuleDraft& draft_;
  Rule rule_;
};

}  // namespace

void bind_rule(Context& context, Predicates& predicates, RuleDraft& draft, syntax::Rule written) {
  draft.context.rules.push_back(RuleBinder(context, predicates, draft).bind(std::move(written)));
}

}  // namespace semcep::patterns::binder
