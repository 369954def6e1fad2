// The quoted triples of SPARQL-star. The algebra has no node for them: one that is not a constant becomes a
// hidden variable, which a pattern takes apart and a template computes.
#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <set>

#include <fmt/core.h>

#include "model/quoted_triple.h"
#include "sparql/syntax/translator.h"

namespace semcep::sparql::syntax {
namespace {

std::size_t count_quoted(const Tree& tree) {
  std::size_t count = tree.kind == Kind::kQuoted ? 1 : 0;
  for (const Tree& child : tree.children) count += count_quoted(child);
  return count;
}

void check_size(const Tree& tree) {
  if (count_quoted(tree) > model::kMaxQuotedTriples)
    fail(tree.span, fmt::format("a term consists of more than {} quoted triples", model::kMaxQuotedTriples));
}

void refuse_blank(const Tree& part, std::string_view place) {
  if (part.kind == Kind::kBlankLabel || part.kind == Kind::kBlankNode)
    fail(part.span, fmt::format("a quoted triple in {} cannot hold a blank node", place));
}

Expression expression_of(const Node& node) {
  Expression result = node.is_variable() ? make_variable(node.slot) : make_constant(node.constant);
  result.span = node.span;
  return result;
}

}  // namespace

Node Translator::quoted_node(const Tree& tree, Triples& triples) {
  check_size(tree);
  const auto part = [&](std::size_t place) { return graph_node(tree.children[place], triples); };
  return quote({part(0), part(1), part(2), nullptr, tree.span}, triples);
}

Node Translator::quote(const TriplePattern& triple, Triples& triples) {
  const model::Value ground =
      context_.terms.triple(triple.subject.constant, triple.predicate.constant, triple.object.constant);
  if (ground.is_bound()) return {.constant = ground, .span = triple.span};
  const Slot slot = add_variable({.role = Variable::Role::kHidden, .span = triple.span});
  if (triples.is_template) {
    template_triples_.push_back(
        {slot, make_call(Function::kTriple, {expression_of(triple.subject), expression_of(triple.predicate),
                                             expression_of(triple.object)})});
  } else {
    triples.quoted.emplace(slot, triple);
  }
  return {.slot = slot, .span = triple.span};
}

void Translator::compute_quoted_blanks(const std::vector<TriplePattern*>& triples) {
  std::vector<Assignment> made;
  std::map<model::TermId, Slot> slots;
  const std::function<Node(const Node&)> computed = [&](const Node& node) -> Node {
    const model::Value term = node.constant;
    if (!model::has_blank(term, context_.terms)) return node;
    if (!slots.contains(term.id())) {
      Expression value = make_call(Function::kBnode, {});
      if (term.kind() == model::Kind::kTriple) {
        value.function = Function::kTriple;
        for (const model::Value part : context_.terms.parts(term))
          value.arguments.push_back(expression_of(computed({.constant = part, .span = node.span})));
      }
      slots[term.id()] = add_variable({.role = Variable::Role::kHidden, .span = node.span});
      made.push_back({slots[term.id()], std::move(value)});
    }
    return {.slot = slots[term.id()], .span = node.span};
  };
  for (Assignment& triple : template_triples_) {
    for (Expression& part : triple.expression->arguments) {
      if (part.op == Expression::Op::kConstant)
        part = expression_of(computed({.constant = part.constant, .span = part.span}));
    }
  }
  const auto compute_ends = [&](const auto& is_quoted) {
    for (TriplePattern* triple : triples) {
      for (Node* end : {&triple->subject, &triple->object}) {
        if (is_quoted(end->constant)) *end = computed(*end);
      }
    }
  };
  compute_ends([](model::Value term) { return term.kind() == model::Kind::kTriple; });
  compute_ends(
      [&](model::Value term) { return term.kind() == model::Kind::kBlank && slots.contains(term.id()); });
  std::ranges::move(template_triples_, std::back_inserter(made));
  template_triples_ = std::move(made);
}

// A variable that is not grouped is unbound, and so is a triple that quotes it.
void Translator::project_template_triples(Select& select) {
  std::set<Slot> projected;
  for (const Assignment& column : select.projection) projected.insert(column.slot);
  const auto is_visible = [&](Slot slot) {
    return projected.contains(slot) || context_.variables[slot].role == Variable::Role::kParameter;
  };
  for (Assignment& triple : std::exchange(template_triples_, {})) {
    if (select.grouped && !std::ranges::all_of(mentioned(*triple.expression), is_visible)) continue;
    projected.insert(triple.slot);
    select.projection.push_back(std::move(triple));
  }
}

Pattern Translator::unquoted(const TriplePattern& triple, const Triples& triples) {
  Pattern pattern{.triples = {triple}, .span = triple.span};
  Slots bound = mentioned(pattern);
  std::vector<Expression> tests;
  std::vector<Slot> pending{triple.object.slot, triple.subject.slot};
  while (!pending.empty()) {
    const auto found = triples.quoted.find(pending.back());
    pending.pop_back();
    if (found == triples.quoted.end()) continue;
    const auto& [whole, parts] = *found;
    tests.push_back(make_call(Function::kIsTriple, {make_variable(whole)}));
    for (const auto& [function, part] :
         {std::pair(Function::kSubject, parts.subject), std::pair(Function::kPredicate, parts.predicate),
          std::pair(Function::kObject, parts.object)}) {
      Expression value = make_call(function, {make_variable(whole)});
      if (!part.is_variable() || contains(bound, part.slot) ||
          context_.variables[part.slot].role == Variable::Role::kParameter) {
        tests.push_back(make_call(Function::kSameTerm, {std::move(value), expression_of(part)}));
        continue;
      }
      Pattern extend{.op = Pattern::Op::kExtend,
                     .expressions = {std::move(value)},
                     .slots = {part.slot},
                     .span = triple.span};
      extend.children.push_back(std::move(pattern));
      pattern = std::move(extend);
      bound = united(bound, {part.slot});
      pending.push_back(part.slot);
    }
  }
  for (Expression& test : tests) test.span = triple.span;
  return make_filter(std::move(pattern), std::move(tests));
}

Expression Translator::quoted_expression(const Tree& tree) {
  check_size(tree);
  for (const Tree& part : tree.children) refuse_blank(part, "an expression");
  std::vector<Expression> parts = expressions(tree.children);
  const auto constant_at = [&](std::size_t place) {
    return parts[place].op == Expression::Op::kConstant ? parts[place].constant : model::Value();
  };
  const model::Value ground = context_.terms.triple(constant_at(0), constant_at(1), constant_at(2));
  return ground.is_bound() ? make_constant(ground) : make_call(Function::kTriple, std::move(parts));
}

model::Value Translator::quoted_cell(const Tree& tree) {
  check_size(tree);
  for (const Tree& part : tree.children) refuse_blank(part, "VALUES");
  const std::array parts{cell_value(tree.children[0]), cell_value(tree.children[1]),
                         cell_value(tree.children[2])};
  const model::Value triple = context_.terms.triple(parts[0], parts[1], parts[2]);
  if (!triple.is_bound())
    fail(tree.span, "the subject of a quoted triple cannot be a literal, and its property is an IRI");
  return triple;
}

}  // namespace semcep::sparql::syntax
