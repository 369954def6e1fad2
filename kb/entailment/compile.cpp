#include "kb/entailment/compile.h"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "kb/entailment/data_ranges.h"
#include "kb/entailment/unused_axioms.h"

namespace semcep::kb::entailment {
namespace {

using model::Kind;
using model::Value;
using sparql::Node;
using sparql::TriplePattern;
using Form = ClassExpression::Form;

constexpr std::size_t kLongestBody = 256;
constexpr Node kX{.slot = 0};
constexpr Node kY{.slot = 1};
constexpr Node kZ{.slot = 2};

class Compiler {
 public:
  Compiler(const Axioms& axioms, const Hierarchy& hierarchy, Ontology& ontology)
      : axioms_(axioms), hierarchy_(hierarchy), ontology_(ontology), unused_(axioms) {}

  void run() {
    name_expressions();
    property_axioms();
    class_axioms();
    restriction_inclusions();
    things();
    if (std::string warning = unused_.warning(); !warning.empty())
      ontology_.warnings.push_back(std::move(warning));
  }

 private:
  // A rule tests a class in its body, or concludes it in its head.
  enum class Use : std::uint8_t { kTested, kConcluded };

  [[nodiscard]] Value name_of(Value node) const {
    const auto name = names_.find(node);
    return name == names_.end() ? node : name->second;
  }

  [[nodiscard]] TriplePattern is_a(Node member, Value node) const {
    return {member, {.constant = axioms_.type()}, {.constant = name_of(node)}};
  }

  // These two also ask for the rules that give an expression its meaning in that place.
  TriplePattern tested(Node member, Value node) {
    if (tested_.insert(node).second) waiting_.emplace_back(node, Use::kTested);
    return is_a(member, node);
  }
  TriplePattern concluded(Node member, Value node) {
    if (concluded_.insert(node).second) waiting_.emplace_back(node, Use::kConcluded);
    return is_a(member, node);
  }

  [[nodiscard]] TriplePattern edge(Node from, Value property, Node to) const {
    const Value inverse = property.kind() == Kind::kBlank ? axioms_.object(property, inverse_of_) : Value();
    return inverse.is_bound() ? TriplePattern{to, {.constant = inverse}, from}
                              : TriplePattern{from, {.constant = property}, to};
  }

  void leave_out(const std::string& kind) { unused_.add(kind, axiom_); }

  void add_rule(TriplePattern head, std::vector<TriplePattern> body,
                std::vector<sparql::Expression> filters = {}) {
    if (body.size() > kLongestBody)
      return leave_out(fmt::format("a chain or intersection of more than {}", kLongestBody));
    sparql::Rule rule{std::move(head), std::move(body), std::move(filters), 0, axiom_};
    std::vector<TriplePattern> all = rule.body;
    all.push_back(rule.head);
    for (const TriplePattern& triple : all) {
      const Value predicate = triple.predicate.constant;
      if (predicate.kind() != Kind::kIri || (predicate == axioms_.type() && triple.object.is_variable()))
        return leave_out("a property that is rdf:type or has no name");
      for (const Node& node : {triple.subject, triple.object}) {
        if (node.is_variable()) rule.width = std::max<std::size_t>(rule.width, node.slot + 1);
      }
    }
    ontology_.rules.push_back(std::move(rule));
  }

  // Calls `translate` with the subject and object of each such axiom.
  void each(const Triple& pattern, const auto& translate) {
    for (const Triple& triple : axioms_.find(pattern)) {
      axiom_ = axioms_.shown(triple);
      translate(triple[kSubject], triple[kObject]);
      define_waiting();
    }
  }
  void each(Value predicate, const auto& translate) { each(Triple{{{}, predicate, {}}}, translate); }

  // An expression that is equivalent to a named class goes by that name.
  void name_expressions() {
    const auto name = [&](Value node, Value other) {
      if (node.kind() == Kind::kBlank && other.kind() == Kind::kIri && other != thing_ &&
          axioms_.instances(node).empty())
        names_.try_emplace(node, other);
    };
    for (const auto& [left, predicate, right] : axioms_.with(axioms_.owl("equivalentClass"))) {
      name(left, right);
      name(right, left);
    }
  }

  void property_axioms() {
    const auto includes = [&](Value lower, Value upper) {
      add_rule(edge(kX, upper, kY), {edge(kX, lower, kY)});
    };
    const auto mirrors = [&](Value lower, Value upper) {
      add_rule(edge(kY, upper, kX), {edge(kX, lower, kY)});
    };
    each(axioms_.rdfs("subPropertyOf"), includes);
    each(axioms_.owl("equivalentProperty"), [&](Value one, Value other) {
      includes(one, other);
      includes(other, one);
    });
    each(inverse_of_, [&](Value one, Value other) {
      mirrors(one, other);
      mirrors(other, one);
    });
    each(Triple{{{}, axioms_.type(), axioms_.owl("SymmetricProperty")}},
         [&](Value property, Value) { mirrors(property, property); });
    each(Triple{{{}, axioms_.type(), axioms_.owl("TransitiveProperty")}}, [&](Value property, Value) {
      add_rule(edge(kX, property, kZ), {edge(kX, property, kY), edge(kY, property, kZ)});
    });
    const Value chain = axioms_.owl("propertyChainAxiom");
    each(chain, [&](Value property, Value links) {
      add_chain(property, axioms_.list({property, chain, links}));
    });
    each(axioms_.rdfs("domain"),
         [&](Value property, Value domain) { conclude(kX, domain, {edge(kX, property, kY)}); });
    each(axioms_.rdfs("range"),
         [&](Value property, Value range) { conclude(kY, range, {edge(kX, property, kY)}); });
  }

  void add_chain(Value property, const std::vector<Value>& links) {
    if (links.empty()) return leave_out("an empty list");
    std::vector<TriplePattern> body;
    sparql::Slot end = 0;
    for (const Value link : links) {
      body.push_back(edge({.slot = end}, link, {.slot = end + 1}));
      ++end;
    }
    add_rule(edge(kX, property, {.slot = end}), std::move(body));
  }

  void conclude(Node member, Value node, std::vector<TriplePattern> body) {
    if (axioms_.is_data_range(node)) return leave_out("a datatype as a range (only detects inconsistency)");
    add_rule(concluded(member, node), std::move(body));
  }

  void include(Value lower, Value upper) {
    if (axioms_.is_data_range(lower) || axioms_.is_data_range(upper)) return;  // read where they are used
    add_rule(concluded(kX, upper), {tested(kX, lower)});
    if (lower != thing_) return;
    for (const ClassExpression* restriction : axioms_.expressions_at(upper)) {
      if (restriction->form == Form::kAll)
        conclude(kY, restriction->filler, {edge(kX, restriction->property, kY)});
    }
  }

  void class_axioms() {
    each(axioms_.rdfs("subClassOf"), [&](Value lower, Value upper) { include(lower, upper); });
    each(axioms_.owl("equivalentClass"), [&](Value one, Value other) {
      include(one, other);
      include(other, one);
    });
    for (const ClassExpression& expression : axioms_.expressions()) {
      if (expression.node.kind() == Kind::kIri) {
        axiom_ = axioms_.shown(expression.node) + " equivalentClass " + axioms_.shown(expression);
        define(expression, Use::kTested);
        define(expression, Use::kConcluded);
        define_waiting();
      } else {
        each(Triple{{{}, axioms_.type(), expression.node}}, [&](Value, Value node) { concluded(kX, node); });
      }
    }
  }

  void define_waiting() {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const auto [node, use] = waiting_.front();
      if (node.kind() != Kind::kBlank) continue;
      const std::vector<const ClassExpression*> expressions = axioms_.expressions_at(node);
      if (expressions.empty()) leave_out("a blank node that is no class expression");
      for (const ClassExpression* expression : expressions) define(*expression, use);
    }
  }

  void define(const ClassExpression& expression, Use use) {
    if (use == Use::kTested ? recognise(expression) : draw_conclusions(expression)) return;
    const std::string_view keyword = expression.form == Form::kOneOf ? "{...}" : expression.keyword;
    leave_out(fmt::format("'{}' as a {}", keyword, use == Use::kTested ? "subclass" : "superclass"));
  }

  // The rules that find the members of an expression. False if there can be none.
  bool recognise(const ClassExpression& expression) {
    const TriplePattern head = is_a(kX, expression.node);
    switch (expression.form) {
      case Form::kIntersection: return recognise_intersection(expression);
      case Form::kUnion:
        for (const Value member : expression.members) add_rule(head, {tested(kX, member)});
        return true;
      case Form::kOneOf:
        for (const Value member : expression.members)
          ontology_.triples.add_row(Triple{member, axioms_.type(), head.object.constant});
        return true;
      case Form::kSome: recognise_some(expression); return true;
      case Form::kValue:
        if (axioms_.terms().denoted(expression.filler).is_interned()) {
          add_rule(head, {edge(kX, expression.property, {.constant = expression.filler})});
        } else {
          add_rule(head, {edge(kX, expression.property, kY)},
                   {has_value(axioms_.terms(), expression.filler, kY.slot)});
        }
        return true;
      case Form::kSelf: add_rule(head, {edge(kX, expression.property, kX)}); return true;
      default: return false;
    }
  }

  bool recognise_intersection(const ClassExpression& expression) {
    std::vector<TriplePattern> body;
    for (const Value member : expression.members) {
      if (member != thing_) body.push_back(tested(kX, member));
    }
    if (body.empty()) body.push_back(is_a(kX, thing_));
    add_rule(is_a(kX, expression.node), std::move(body));
    return true;
  }

  void recognise_some(const ClassExpression& expression) {
    const TriplePattern head = is_a(kX, expression.node);
    const TriplePattern link = edge(kX, expression.property, kY);
    if (expression.filler == thing_) return add_rule(head, {link});
    if (!axioms_.is_data_range(expression.filler))
      return add_rule(head, {link, tested(kY, expression.filler)});
    if (auto test = in_data_range(axioms_, expression.filler, kY.slot))
      return add_rule(head, {link}, {std::move(*test)});
    leave_out("a data range with an unknown facet or form");
  }

  // The rules for what holds of the members of an expression. False if there can be none.
  bool draw_conclusions(const ClassExpression& expression) {
    const TriplePattern member = is_a(kX, expression.node);
    switch (expression.form) {
      case Form::kIntersection:
        for (const Value part : expression.members) conclude(kX, part, {member});
        return true;
      case Form::kAll:
        conclude(kY, expression.filler, {member, edge(kX, expression.property, kY)});
        return true;
      case Form::kValue:
        add_rule(edge(kX, expression.property, {.constant = expression.filler}), {member});
        return true;
      case Form::kSelf: add_rule(edge(kX, expression.property, kX), {member}); return true;
      default: return false;
    }
  }

  // What is concluded to be in a restriction is in those that include it, though no filler is known.
  void restriction_inclusions() {
    for (const auto& [lower, upper] : hierarchy_.restrictions()) {
      const auto is_used = [](const ValueSet& uses, Value node) {
        return node.kind() == Kind::kIri || uses.contains(node);
      };
      if (lower->form == Form::kValue || !is_used(concluded_, lower->node) || !is_used(tested_, upper->node))
        continue;
      axiom_ = axioms_.shown(*lower) + " subClassOf " + axioms_.shown(*upper);
      add_rule(is_a(kX, upper->node), {is_a(kX, lower->node)});
    }
  }

  // The members of declared classes are things. It is enough to say so of the topmost.
  void things() {
    const Order& order = hierarchy_.classes();
    const std::vector<Value> declared = axioms_.instances(axioms_.owl("Class"));
    const ValueSet is_declared(declared.begin(), declared.end());
    for (const Value lower : declared) {
      const auto stands_in = [&](Value upper) {
        return upper.kind() == Kind::kIri && upper != thing_ && is_declared.contains(upper) &&
               !order.is_below(upper, lower);
      };
      if (lower.kind() != Kind::kIri || std::ranges::any_of(order.above(lower), stands_in)) continue;
      axiom_ = axioms_.shown(lower) + " a Class";
      add_rule(is_a(kX, thing_), {is_a(kX, lower)});
    }
  }

  const Axioms& axioms_;
  const Hierarchy& hierarchy_;
  Ontology& ontology_;
  UnusedAxioms unused_;
  Value thing_ = axioms_.owl("Thing");
  Value inverse_of_ = axioms_.owl("inverseOf");
  ValueMap<Value> names_;
  std::string axiom_;  // the one at hand
  ValueSet tested_;
  ValueSet concluded_;
  std::deque<std::pair<Value, Use>> waiting_;
};

}  // namespace

void compile(const Axioms& axioms, const Hierarchy& hierarchy, Ontology& ontology) {
  Compiler(axioms, hierarchy, ontology).run();
}

}  // namespace semcep::kb::entailment
