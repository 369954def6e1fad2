// Patterns and expressions. Terms and names are spelled in syntax/spelling.cpp.
#include "sparql/printer.h"

#include <algorithm>
#include <span>
#include <utility>

#include "model/vocabulary.h"
#include "sparql/analysis.h"
#include "sparql/functions/extensions.h"
#include "sparql/syntax/functions.h"
#include "sparql/syntax/spelling.h"

namespace semcep::sparql {
namespace {

using syntax::FunctionSyntax;
using syntax::Notation;

const FunctionSyntax* syntax_of(const Expression& expression) {
  if (expression.op != Expression::Op::kCall) return nullptr;
  const auto found = std::ranges::find(syntax::functions(), expression.function, &FunctionSyntax::function);
  return found == syntax::functions().end() ? nullptr : &*found;
}

Notation binding_of(const Expression& expression) {
  const FunctionSyntax* function = syntax_of(expression);
  return function != nullptr ? function->notation : Notation::kKeyword;
}

bool is_not_exists(const Expression& expression) {
  return expression.op == Expression::Op::kCall && expression.function == Function::kNot &&
         expression.arguments.front().op == Expression::Op::kExists;
}

// From the one that binds least.
enum class PathBinding : std::uint8_t { kAlternative, kSequence, kInverse, kRepeated, kPrimary };

PathBinding binding_of(const Path& path) {
  switch (path.op) {
    case Path::Op::kAlternative: return PathBinding::kAlternative;
    case Path::Op::kSequence: return PathBinding::kSequence;
    case Path::Op::kInverse: return PathBinding::kInverse;
    case Path::Op::kLink:
    case Path::Op::kNegated: return PathBinding::kPrimary;
    default: return PathBinding::kRepeated;
  }
}

class Printer {
 public:
  explicit Printer(const PrintStyle& style) : style_(style) {}

  std::string take() { return std::move(out_); }

  void triple(const TriplePattern& triple) {
    node(triple.subject);
    out_ += ' ';
    if (triple.path) {
      path(*triple.path, PathBinding::kAlternative);
    } else if (triple.predicate.is_variable()) {
      node(triple.predicate);
    } else {
      property(triple.predicate.constant);
    }
    out_ += ' ';
    node(triple.object);
  }

  void expression(const Expression& expression) {
    switch (expression.op) {
      case Expression::Op::kConstant: constant(expression.constant); break;
      case Expression::Op::kVariable: out_ += style_.name(expression.slot); break;
      case Expression::Op::kCall: call(expression); break;
      case Expression::Op::kAggregate: aggregate(expression); break;
      case Expression::Op::kExists: out_ += "EXISTS "; group(expression.pattern.front());
    }
  }

  void group(const Pattern& pattern) {
    out_ += '{';
    if (pattern.op == Pattern::Op::kSelect) {
      select(pattern.select.front());
    } else {
      elements(pattern);
    }
    out_ += " }";
  }

 private:
  template <typename Items, typename Print>
  void separated(const Items& items, std::string_view separator, Print print) {
    bool first = true;
    for (const auto& item : items) {
      if (!std::exchange(first, false)) out_ += separator;
      print(item);
    }
  }

  void term(model::Value value) { out_ += to_sparql(value, style_); }

  void node(const Node& node) {
    out_ += node.is_variable() ? style_.name(node.slot) : to_sparql(node.constant, style_);
  }

  void property(model::Value iri) {
    const bool is_type = iri.kind() == model::Kind::kIri && style_.terms.text(iri) == model::iri::kType;
    out_ += is_type ? "a" : to_sparql(iri, style_);
  }

  void path(const Path& whole, PathBinding least) {
    const auto parts = [&](std::string_view before, std::string_view separator, std::string_view after,
                           PathBinding binding) {
      out_ += before;
      separated(whole.parts, separator, [&](const Path& part) { path(part, binding); });
      out_ += after;
    };
    const bool needs_brackets = binding_of(whole) < least;
    if (needs_brackets) out_ += '(';
    switch (whole.op) {
      case Path::Op::kLink: property(whole.iri); break;
      case Path::Op::kAlternative: parts("", "|", "", PathBinding::kSequence); break;
      case Path::Op::kSequence: parts("", "/", "", PathBinding::kInverse); break;
      case Path::Op::kInverse: parts("^", "", "", PathBinding::kRepeated); break;
      case Path::Op::kZeroOrMore: parts("", "", "*", PathBinding::kPrimary); break;
      case Path::Op::kOneOrMore: parts("", "", "+", PathBinding::kPrimary); break;
      case Path::Op::kZeroOrOne: parts("", "", "?", PathBinding::kPrimary); break;
      case Path::Op::kNegated: parts("!(", "|", ")", PathBinding::kPrimary); break;
    }
    if (needs_brackets) out_ += ')';
  }

  void constant(model::Value value) {
    // An unbound value is an error, and SPARQL has no token for one.
    out_ += value.is_bound() ? to_sparql(value, style_) : "COALESCE()";
  }

  void operand(const Expression& operand, bool needs_brackets) {
    if (needs_brackets) out_ += '(';
    expression(operand);
    if (needs_brackets) out_ += ')';
  }

  void list(std::span<const Expression> items, bool distinct = false, std::string_view last = {}) {
    out_ += distinct ? "(DISTINCT " : "(";
    separated(items, ", ", [this](const Expression& item) { expression(item); });
    out_.append(last) += ')';
  }

  void call(const Expression& call) {
    const FunctionSyntax* function = syntax_of(call);
    if (function != nullptr && function->notation < Notation::kPrefix) return infix(call, *function);
    if (function != nullptr && function->notation == Notation::kPrefix) return prefix(call, *function);
    if (call.function == Function::kExtension) {
      out_ += style_.terms.text(call.constant).substr(kExtensions.size());
    } else if (function == nullptr) {
      term(call.constant);
    } else if (function->notation == Notation::kMath) {
      out_ += syntax::spell_iri(std::string(model::iri::kMath).append(function->name), style_.prologue);
    } else {
      out_ += function->name;
    }
    list(call.arguments, call.distinct);
  }

  void prefix(const Expression& call, const FunctionSyntax& function) {
    const Expression& argument = call.arguments.front();
    out_ += is_not_exists(call) ? "NOT " : function.name;
    // Without brackets a sign would become part of a number.
    operand(argument, binding_of(argument) <= Notation::kPrefix ||
                          (argument.op == Expression::Op::kConstant && call.function != Function::kNot));
  }

  void infix(const Expression& call, const FunctionSyntax& function) {
    const Expression& first = call.arguments.front();
    const bool chains = function.notation >= Notation::kSum && binding_of(first) == function.notation;
    operand(first, binding_of(first) <= function.notation && !chains);
    const auto rest = std::span(call.arguments).subspan(1);
    const std::string symbol = ' ' + std::string(function.name) + ' ';
    if (call.function == Function::kIn || call.function == Function::kNotIn) {
      out_ += symbol;
      return list(rest);
    }
    for (const Expression& next : rest) {
      out_ += symbol;
      operand(next, binding_of(next) <= function.notation);
    }
  }

  void aggregate(const Expression& call) {
    out_ +=
        std::ranges::find(syntax::aggregates(), call.aggregate, &syntax::AggregateSyntax::aggregate)->name;
    std::string last = call.arguments.empty() ? "*" : "";
    if (call.constant.is_bound()) last = "; SEPARATOR = " + to_sparql(call.constant, style_);
    list(call.arguments, call.distinct, last);
  }

  // Prints the elements of a group that means `pattern`, each after a space.
  void elements(const Pattern& pattern) {
    switch (pattern.op) {
      case Pattern::Op::kJoin:
        open_elements(pattern.children.front());
        for (const Pattern& child : std::span(pattern.children).subspan(1)) joined(child);
        break;
      case Pattern::Op::kFilter: filtered(pattern.children.front(), pattern.expressions); break;
      case Pattern::Op::kLeftJoin:
        open_elements(pattern.children.front());
        out_ += " OPTIONAL {";
        filtered(pattern.children.back(), pattern.expressions);
        out_ += " }";
        break;
      case Pattern::Op::kMinus:
        open_elements(pattern.children.front());
        out_ += " MINUS ";
        group(pattern.children.back());
        break;
      case Pattern::Op::kExtend:
        open_elements(pattern.children.front());
        out_ += " BIND ";
        bracketed(pattern.expressions.front(), pattern.slots.front());
        break;
      default: joined(pattern);
    }
  }

  // Elements that others may follow. A FILTER among them would reach those too.
  void open_elements(const Pattern& pattern) {
    if (pattern.op == Pattern::Op::kFilter) return joined(pattern);
    elements(pattern);
  }

  void filtered(const Pattern& pattern, const std::vector<Expression>& conditions) {
    open_elements(pattern);
    for (const Expression& condition : conditions) {
      out_ += " FILTER ";
      operand(condition, condition.op != Expression::Op::kExists && !is_not_exists(condition));
    }
  }

  // Prints `pattern` so that it is joined with what precedes it.
  void joined(const Pattern& pattern) {
    if (pattern.op == Pattern::Op::kBgp) {
      for (const TriplePattern& each : pattern.triples) {
        out_ += ' ';
        triple(each);
        out_ += " .";
      }
      return;
    }
    out_ += ' ';
    switch (pattern.op) {
      case Pattern::Op::kUnion:
        separated(pattern.children, " UNION ", [this](const Pattern& branch) { group(branch); });
        break;
      case Pattern::Op::kValues: values(pattern); break;
      case Pattern::Op::kGraph: located("GRAPH ", pattern); break;
      case Pattern::Op::kService: located(pattern.silent ? "SERVICE SILENT " : "SERVICE ", pattern); break;
      default: group(pattern);
    }
  }

  void located(std::string_view keyword, const Pattern& pattern) {
    out_ += keyword;
    if (pattern.op == Pattern::Op::kService && pattern.name.constant.kind() == model::Kind::kString) {
      out_ += syntax::spell_name(style_.terms.text(pattern.name.constant));
    } else {
      node(pattern.name);
    }
    out_ += ' ';
    group(pattern.children.front());
  }

  void values(const Pattern& table) {
    const auto row = [&](const auto& items, auto print) {
      if (table.slots.size() != 1) out_ += '(';
      separated(items, " ", print);
      out_ += table.slots.size() != 1 ? ") " : " ";
    };
    out_ += "VALUES ";
    row(table.slots, [this](Slot slot) { out_ += style_.name(slot); });
    out_ += "{ ";
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      row(table.rows[i], [this](model::Value cell) { term(cell); });
    out_ += '}';
  }

  void bracketed(const Expression& value, Slot slot = kNoSlot) {
    out_ += '(';
    expression(value);
    if (slot != kNoSlot) out_ += " AS " + style_.name(slot);
    out_ += ')';
  }

  void assignments(const std::vector<Assignment>& list) {
    separated(list, " ", [this](const Assignment& assignment) {
      if (assignment.expression) return bracketed(*assignment.expression, assignment.slot);
      out_ += style_.name(assignment.slot);
    });
  }

  // SPARQL cannot project nothing, so where `*` would show something this projects a variable never bound.
  void empty_projection(const Select& select) {
    Slots visible = in_scope(select.where);
    if (select.values) visible = united(visible, in_scope(*select.values));
    out_ += visible.empty() && !select.grouped ? "*" : syntax::kUnusedVariable;
  }

  void select(const Select& select) {
    out_ += select.distinct ? " SELECT DISTINCT " : " SELECT ";
    if (select.projection.empty()) empty_projection(select);
    assignments(select.projection);
    out_ += " WHERE ";
    group(select.where);
    if (!select.group_by.empty()) out_ += " GROUP BY ";
    assignments(select.group_by);
    if (!select.having.empty()) out_ += " HAVING ";
    separated(select.having, " ", [this](const Expression& condition) { bracketed(condition); });
    if (!select.order_by.empty()) out_ += " ORDER BY ";
    separated(select.order_by, " ", [this](const OrderKey& key) {
      out_ += key.descending ? "DESC" : "ASC";
      bracketed(key.expression);
    });
    if (select.limit) out_ += " LIMIT " + std::to_string(*select.limit);
    if (select.offset > 0) out_ += " OFFSET " + std::to_string(select.offset);
    if (select.values) joined(*select.values);
  }

  const PrintStyle& style_;
  std::string out_;
};

}  // namespace

std::string to_sparql(const TriplePattern& triple, const PrintStyle& style) {
  Printer printer(style);
  printer.triple(triple);
  return printer.take();
}

std::string to_sparql(const Expression& expression, const PrintStyle& style) {
  Printer printer(style);
  printer.expression(expression);
  return printer.take();
}

std::string to_sparql(const Pattern& pattern, const PrintStyle& style) {
  Printer printer(style);
  printer.group(pattern);
  return printer.take();
}

}  // namespace semcep::sparql
