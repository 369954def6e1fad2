#include <fmt/core.h>

#include "model/text.h"
#include "sparql/syntax/translator.h"

namespace semcep::sparql::syntax {
namespace {

using Op = Pattern::Op;

bool is_empty(const Pattern& pattern) { return pattern.op == Op::kBgp && pattern.triples.empty(); }

// These take all that precedes them in their group as their left side.
bool applies_to_left(const Tree& element) {
  return element.kind == Kind::kOptional || element.kind == Kind::kMinus || element.kind == Kind::kBind;
}

Pattern above(Op op, Pattern child, model::Span span) {
  Pattern parent{.op = op, .span = span};
  parent.children.push_back(std::move(child));
  return parent;
}

// Joins are kept flat, neighbouring triples together, and the empty pattern out (18.2.2.8).
void join(Pattern& left, Pattern right) {
  if (is_empty(right)) return;
  if (is_empty(left)) {
    left = std::move(right);
    return;
  }
  Pattern& last = left.op == Op::kJoin ? left.children.back() : left;
  const std::uint32_t end = right.span.end;
  if (last.op == Op::kBgp && right.op == Op::kBgp) {
    last.triples.insert(last.triples.end(), right.triples.begin(), right.triples.end());
    last.span.end = end;
  } else {
    const model::Span span = left.span;
    if (left.op != Op::kJoin) left = above(Op::kJoin, std::move(left), span);
    left.children.push_back(std::move(right));
  }
  left.span.end = end;
}

}  // namespace

// 18.2.2.6
Block Translator::block(const Tree& group) {
  const auto deeper = chain_of(std::ranges::count_if(group.children, applies_to_left), group);
  const Scoped inside(aggregates_allowed_, false);
  Block block{.body = {.span = group.span}, .span = group.span};
  std::size_t scope = ++scopes_;
  for (const Tree& element : group.children) {
    if (element.kind == Kind::kFilter) {
      block.filters.push_back(expression(element.children.front()));
    } else if (element.kind == Kind::kTriples) {
      Triples triples{.scope = scope};
      add_triples(element, triples);
      if (triples.quoted.empty()) {
        join(block.body, {.triples = std::move(triples.list), .span = element.span});
      } else {
        for (const TriplePattern& triple : triples.list) join(block.body, unquoted(triple, triples));
      }
    } else {
      if (applies_to_left(element)) {
        block.body = applied(element, std::move(block.body));
      } else {
        join(block.body, operand(element));
      }
      scope = ++scopes_;
    }
  }
  return block;
}

Pattern Translator::group(const Tree& tree) {
  Block parts = block(tree);
  return make_filter(std::move(parts.body), std::move(parts.filters));
}

Pattern Translator::operand(const Tree& tree) {
  if (tree.kind == Kind::kGroup) return group(tree);
  if (tree.kind == Kind::kSelect) return subquery(tree);
  if (tree.kind == Kind::kValues) return values(tree);
  if (tree.kind == Kind::kWindow || tree.kind == Kind::kStreamGroup) return in_window(tree);
  if (tree.kind == Kind::kUnion) {
    Pattern branches{.op = Op::kUnion, .span = tree.span};
    for (const Tree& branch : tree.children) branches.children.push_back(group(branch));
    return branches;
  }
  Pattern located{.op = tree.kind == Kind::kGraph ? Op::kGraph : Op::kService, .span = tree.span};
  located.silent = tree.find(Kind::kSilent) != nullptr;
  const Tree& name = tree.children[located.silent ? 1 : 0];
  located.name = name.kind == Kind::kName
                     ? Node{.constant = context_.terms.string(name.text), .span = name.span}
                     : term(name);
  located.children.push_back(group(tree.children.back()));
  return located;
}

Pattern Translator::applied(const Tree& tree, Pattern left) {
  const Tree& right = tree.children.front();
  if (tree.kind == Kind::kMinus) {
    Pattern minus = above(Op::kMinus, std::move(left), tree.span);
    minus.children.push_back(group(right));
    return minus;
  }
  if (tree.kind == Kind::kOptional) {
    Pattern left_join = above(Op::kLeftJoin, std::move(left), tree.span);
    Block optional = block(right);
    left_join.children.push_back(std::move(optional.body));
    left_join.expressions = std::move(optional.filters);
    return left_join;
  }
  Pattern extend = above(Op::kExtend, std::move(left), tree.span);
  extend.expressions.push_back(expression(right));
  const Slot slot = target(tree.children.back());
  if (contains(in_scope(extend), slot)) {
    fail(tree.children.back().span, fmt::format("BIND cannot set {}, which is already in use", shown(slot)),
         "choose a new name, or compare the two with a FILTER");
  }
  extend.slots.push_back(slot);
  return extend;
}

Pattern Translator::values(const Tree& tree) {
  Pattern table{.op = Op::kValues, .span = tree.span};
  for (const Tree& variable : tree.children.front().children) {
    const Slot slot = target(variable);
    if (std::ranges::count(table.slots, slot) > 0)
      fail(variable.span, fmt::format("VALUES lists {} twice", shown(slot)));
    table.slots.push_back(slot);
  }
  table.rows.reset(table.slots.size());

  Pattern branches{.op = Op::kUnion, .span = tree.span};
  for (const Tree& row : std::span(tree.children).subspan(1)) {
    if (row.children.size() != table.slots.size()) {
      fail(row.span,
           fmt::format("this row has {} for {}", model::counted(row.children.size(), "value"),
                       model::counted(table.slots.size(), "variable")),
           "UNDEF stands for no value");
    }
    if (row.find(Kind::kAttribute) != nullptr) {
      branches.children.push_back(row_with_attributes(row, table.slots));
    } else {
      std::ranges::transform(row.children, table.rows.add_row().begin(),
                             [this](const Tree& cell) { return cell_value(cell); });
    }
  }
  if (branches.children.empty()) return table;
  branches.children.push_back(std::move(table));
  return branches;
}

model::Value Translator::cell_value(const Tree& cell) {
  if (cell.kind == Kind::kQuoted) return quoted_cell(cell);
  const Node node = term(cell);
  if (node.is_variable()) fail(cell.span, "a row of VALUES cannot hold a variable", "use BIND");
  return node.constant;
}

// A table holds only constants, so such a row becomes BINDs. An unbound attribute is no wildcard.
Pattern Translator::row_with_attributes(const Tree& row, const std::vector<Slot>& columns) {
  const auto deeper = chain_of(columns.size(), row);
  Pattern bindings{.span = row.span};
  std::vector<Expression> guards;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Tree& cell = row.children[i];
    if (cell.kind == Kind::kUndef) continue;
    const bool is_attribute = cell.kind == Kind::kAttribute;
    const Expression value = is_attribute ? expression(cell) : make_constant(cell_value(cell));
    if (is_attribute) guards.push_back(make_call(Function::kBound, {value}));
    bindings = above(Op::kExtend, std::move(bindings), row.span);
    bindings.slots = {columns[i]};
    bindings.expressions = {value};
  }
  return make_filter(std::move(bindings), std::move(guards));
}

}  // namespace semcep::sparql::syntax
