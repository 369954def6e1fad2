#include "engine/why/printer.h"

#include <algorithm>

#include "sparql/analysis.h"
#include "sparql/printer.h"

namespace semcep::engine::why {
namespace {

using sparql::Expression;
using sparql::Function;
using sparql::Slot;

bool is_call(const Expression& node, Function function) {
  return node.op == Expression::Op::kCall && node.function == function;
}

// Undoes what the binder has spelled out for one node. It may add to `variables`.
void restore(Expression& node, sparql::Variables& variables) {
  const auto is_reference = [&](const Expression& part, std::string_view start) {
    return part.op == Expression::Op::kVariable && variables[part.slot].name.starts_with(start);
  };
  if (is_call(node, Function::kOr) && is_call(node.arguments[0], Function::kNot) &&
      is_reference(node.arguments[0].arguments[0], "HAS_PREV(")) {
    node = Expression(node.arguments[1]);
  }
  if (is_call(node, Function::kIf) && is_reference(node.arguments[0], "HAS_PREV(")) {
    sparql::Variable attribute = variables[node.arguments[1].slot];
    attribute.name.erase(0, std::string_view("PREV(").size()).pop_back();
    node = sparql::make_call(Function::kPrev,
                             {sparql::make_variable(static_cast<Slot>(variables.size())), node.arguments[2]});
    variables.push_back(std::move(attribute));
  }
  if (is_reference(node, "NOW(")) node = sparql::make_call(Function::kNow, {});
}

std::string plain_text(const auto& part, const Printer& print) {
  return sparql::to_sparql(part, {print.terms, [&](Slot slot) { return name_of(print.variables, slot); },
                                  &print.program.prologue});
}

std::string written_text(auto part, const Printer& print) {
  sparql::Variables variables = print.variables;
  sparql::walk(part, {[](sparql::Pattern&) {}, [&](Expression& node) { restore(node, variables); }});
  return plain_text(part, {print.program, print.terms, variables});
}

}  // namespace

std::string name_of(const sparql::Variables& variables, Slot slot) {
  // A hidden variable that stands for another step's attribute has that attribute's name.
  const auto is_attribute = [&](const sparql::Variable& each) {
    return each.role == sparql::Variable::Role::kParameter && each.name == variables[slot].name;
  };
  const bool is_named_so =
      variables[slot].name.find('.') != std::string::npos && std::ranges::any_of(variables, is_attribute);
  return is_named_so ? variables[slot].name : sparql::written_names(variables)(slot);
}

std::string Printer::operator()(const sparql::TriplePattern& triple) const {
  return plain_text(triple, *this);
}

std::string Printer::operator()(const sparql::Pattern& pattern) const { return written_text(pattern, *this); }

std::string Printer::operator()(const Expression& expression) const {
  return written_text(expression, *this);
}

}  // namespace semcep::engine::why
