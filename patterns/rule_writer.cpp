#include "patterns/rule_writer.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "patterns/syntax/rule_grammar.h"
#include "sparql/parser.h"

namespace semcep::patterns {
namespace {

using sparql::common;
using sparql::contains;
using sparql::Expression;
using sparql::Function;
using sparql::mentioned;
using sparql::Pattern;
using sparql::Slots;
using sparql::united;
using sparql::without;
using Body = RuleWriter::Body;
using Op = Pattern::Op;

using syntax::kLongestBody;
constexpr std::size_t kLongestLine = 110;
constexpr std::string_view kUnbound = "#unbound";

bool calls(const Expression& expression, Function function) {
  return expression.op == Expression::Op::kCall && expression.function == function;
}

bool takes_triple_apart(const Expression& value) {
  return calls(value, Function::kSubject) || calls(value, Function::kPredicate) ||
         calls(value, Function::kObject);
}

Slots read_by(const std::vector<Expression>& expressions) {
  Slots slots;
  for (const Expression& expression : expressions) slots = united(slots, mentioned(expression));
  return slots;
}

// The shared variables that either side may lack.
Slots loosely_shared(const Body& left, const Body& right) {
  return without(common(left.slots, right.slots), common(left.certain, right.certain));
}

}  // namespace

std::string applied(const std::string& predicate, const std::vector<std::string>& arguments) {
  return arguments.empty() ? predicate : fmt::format("{}({})", predicate, fmt::join(arguments, ", "));
}

std::string take_name(std::set<std::string>& taken, const std::string& wanted) {
  std::string name = wanted;
  for (std::size_t number = 2; !taken.insert(name).second; ++number) name = wanted + std::to_string(number);
  return name;
}

RuleWriter::RuleWriter(const sparql::Variables& variables, Options options)
    : variables_(variables), options_(std::move(options)), names_(variables.size()), taken_variables_{"?_"} {
  for (const bool is_written : {true, false}) {
    for (Slot slot = 0; slot < variables.size(); ++slot) {
      if ((variables[slot].role == sparql::Variable::Role::kNamed) != is_written) continue;
      names_[slot] = take_name(taken_variables_, is_written ? "?" + variables[slot].name : "?node");
    }
  }
}

Body RuleWriter::solutions(const sparql::Select& select) {
  if (select.grouped || !select.having.empty()) throw Untranslatable("an aggregate", options_.span);
  if (select.limit || select.offset > 0) throw Untranslatable("LIMIT or OFFSET", options_.span);
  Body body = translate(select.where);
  if (select.values) body = join(std::move(body), translate(*select.values));
  Slots projected;
  for (const sparql::Assignment& column : select.projection) {
    if (column.expression) extend(body, column.slot, *column.expression);
    projected = united(projected, {column.slot});
  }
  body.slots = common(body.slots, projected);
  body.certain = common(body.certain, projected);
  body.predicate.clear();
  return body;
}

Body RuleWriter::named(Body body, const std::string& name) {
  return body.predicate.empty() ? either(name, {std::move(body)}) : std::move(body);
}

void RuleWriter::construct(const std::string& predicate, const std::vector<sparql::TriplePattern>& triples,
                           const Body& body) {
  for (const sparql::TriplePattern& triple : triples) {
    const auto& [subject, property, object, path, span] = triple;
    if (subject.constant.kind() == model::Kind::kBlank || object.constant.kind() == model::Kind::kBlank)
      throw Untranslatable("a blank node in its template", span);
    if (!without(mentioned(triple), body.slots).empty()) continue;
    Literals literals = body.literals;
    const std::vector terms{term(subject, Side::kHead, literals), term(property, Side::kHead, literals),
                            term(object, Side::kHead, literals)};
    if (subject.constant.kind() != model::Kind::kIri)
      literals.push_back(fmt::format("FILTER (!isLITERAL({}))", terms[0]));
    if (property.is_variable()) literals.push_back(fmt::format("FILTER (isIRI({}))", terms[1]));
    if (object.is_variable() && !contains(body.certain, object.slot))
      literals.push_back(fmt::format("FILTER (BOUND({}))", terms[2]));
    rule(applied(predicate, terms), literals);
  }
}

std::string RuleWriter::head(const std::string& predicate, const std::vector<Slot>& slots,
                             const Body& body) const {
  std::vector<std::string> arguments;
  arguments.reserve(slots.size());
  for (const Slot slot : slots) arguments.emplace_back(contains(body.slots, slot) ? names_[slot] : kUnbound);
  return applied(predicate, arguments);
}

std::string RuleWriter::new_predicate(const std::string& name) {
  return take_name(options_.taken, options_.prefix + name);
}

void RuleWriter::rule(const std::string& head, const Literals& body) {
  if (body.size() > kLongestBody)
    throw Untranslatable(fmt::format("a group of more than {} parts", kLongestBody), options_.span);
  const std::string line =
      fmt::format("  {}{}{}.\n", head, body.empty() ? "" : " :- ", fmt::join(body, ", "));
  text_ += line.size() <= kLongestLine || body.empty()
               ? line
               : fmt::format("  {} :-\n    {}.\n", head, fmt::join(body, ",\n    "));
}

Body RuleWriter::translate(const Pattern& pattern) {
  Body body;
  switch (pattern.op) {
    case Op::kBgp: return triples(pattern);
    case Op::kValues: return values(pattern);
    case Op::kLeftJoin: return optional(pattern);
    case Op::kMinus: return minus(pattern);
    case Op::kExtend: return bind(pattern);
    case Op::kSelect: return subquery(pattern);
    case Op::kJoin:
      for (const Pattern& child : pattern.children) body = join(std::move(body), translate(child));
      break;
    case Op::kFilter:
      body = input_of_filter(pattern);
      require_independent(read_by(pattern.expressions), body, pattern.span);
      filter(body, pattern.expressions);
      break;
    case Op::kUnion: {
      std::vector<Body> branches;
      branches.reserve(pattern.children.size());
      for (const Pattern& child : pattern.children) branches.push_back(translate(child));
      return either("either", branches);
    }
    case Op::kGraph:
    case Op::kService: {
      if (pattern.name.is_variable()) throw Untranslatable("GRAPH with a variable", pattern.name.span);
      const Pattern* const around = std::exchange(graph_, &pattern);
      body = translate(pattern.children.front());
      graph_ = around;
    }
  }
  return body;
}

Body RuleWriter::triples(const Pattern& pattern) {
  Body body{.slots = mentioned(pattern), .certain = mentioned(pattern)};
  for (const sparql::TriplePattern& triple : pattern.triples) {
    if (triple.path) throw Untranslatable("a property path", triple.span);
    Literals tests;
    const Terms terms{term(triple.subject, Side::kBody, tests), term(triple.predicate, Side::kBody, tests),
                      term(triple.object, Side::kBody, tests)};
    body.add(options_.match(graph_, triple, terms));
    std::ranges::move(tests, std::back_inserter(body.literals));
  }
  return body;
}

Body RuleWriter::values(const Pattern& pattern) {
  Body body{.slots = sparql::in_scope(pattern), .certain = sparql::always_bound(pattern)};
  body.predicate = new_predicate("values");
  body.literals = {atom(body.predicate, body.slots)};
  if (pattern.rows.empty()) rule(head(body.predicate, body.slots, {}), {"FILTER (false)"});
  for (std::size_t row = 0; row < pattern.rows.size(); ++row) {
    Literals literals;
    std::vector<std::string> cells;
    for (const Slot slot : body.slots) {
      const std::size_t column = std::ranges::find(pattern.slots, slot) - pattern.slots.begin();
      cells.push_back(term({.constant = pattern.rows[row][column]}, Side::kHead, literals));
    }
    rule(applied(body.predicate, cells), literals);
  }
  return body;
}

Body RuleWriter::either(const std::string& name, const std::vector<Body>& branches) {
  Body all{.certain = branches.front().certain, .predicate = new_predicate(name)};
  for (const Body& branch : branches) {
    all.slots = united(all.slots, branch.slots);
    all.certain = common(all.certain, branch.certain);
  }
  for (const Body& branch : branches) rule(head(all.predicate, all.slots, branch), branch.literals);
  all.literals = {atom(all.predicate, all.slots)};
  return all;
}

Body RuleWriter::optional(const Pattern& pattern) {
  Body left = named(translate(pattern.children.front()));
  const Slots read = united(mentioned(pattern.children.back()), read_by(pattern.expressions));
  require_independent(read, left, pattern.span);
  const Body right = translate(pattern.children.back());
  Pair both = pair(left, right);
  filter(both.body, pattern.expressions);
  left.add("not " + witness("matched", common(left.slots, read), both.body, both.left));
  both.body.slots = united(left.slots, right.slots);
  return either("optional", {both.body, left});
}

Body RuleWriter::minus(const Pattern& pattern) {
  require_independent(mentioned(pattern.children.back()), {}, pattern.span);
  Body left = translate(pattern.children.front());
  const Body right = translate(pattern.children.back());
  const Slots shared = common(left.slots, right.slots);
  const Slots loose = loosely_shared(left, right);
  if (shared.empty()) return left;
  if (loose.empty()) {
    left.add("not " + witness("excluded", shared, right, {}));
    return left;
  }
  left = named(std::move(left));
  Pair both = pair(left, right);
  if (loose == shared) {
    std::vector<std::string> overlaps;
    for (const Slot slot : shared) {
      const auto name_in = [&](const Renaming& side) {
        return names_[side.contains(slot) ? side.at(slot) : slot];
      };
      overlaps.push_back(fmt::format("BOUND({}) && BOUND({})", name_in(both.left), name_in(both.right)));
    }
    both.body.add(fmt::format("FILTER ({})", fmt::join(overlaps, " || ")));
  }
  left.add("not " + witness("excluded", shared, both.body, both.left));
  return left;
}

Body RuleWriter::bind(const Pattern& pattern) {
  Body body = translate(pattern.children.front());
  const Slot slot = pattern.slots.front();
  const Expression& value = pattern.expressions.front();
  require_independent(mentioned(value), body, pattern.span);
  if (!takes_triple_apart(value)) require_independent({slot}, body, pattern.span);
  extend(body, slot, value);
  // A group with a time quotes each triple that it has matched, in a variable without a name.
  if (calls(value, Function::kTriple) && variables_[slot].name.empty())
    body.certain = united(body.certain, {slot});
  return body;
}

Body RuleWriter::subquery(const Pattern& pattern) {
  require_independent(mentioned(pattern), {}, pattern.span);
  return named(solutions(pattern.select.front()), "subquery");
}

// The parts of a quoted triple are certain, as the filter keeps only the solutions that have one.
Body RuleWriter::input_of_filter(const Pattern& filter) {
  Body body = translate(filter.children.front());
  for (const Pattern* part = &filter.children.front(); part->op == Op::kExtend;
       part = &part->children.front()) {
    const Expression& value = part->expressions.front();
    if (!takes_triple_apart(value) || value.arguments.front().op != Expression::Op::kVariable) continue;
    const Slot whole = value.arguments.front().slot;
    const auto tests_it = [&](const Expression& test) {
      return calls(test, Function::kIsTriple) && test.arguments.front().slot == whole;
    };
    if (variables_[whole].name.empty() && std::ranges::any_of(filter.expressions, tests_it))
      body.certain = united(body.certain, part->slots);
  }
  return body;
}

RuleWriter::Pair RuleWriter::pair(Body left, Body right) {
  const Slots shared = common(left.slots, right.slots);
  const Slots loose = loosely_shared(left, right);
  Pair both;
  Literals tests;
  for (const Slot slot : loose) {
    const std::string name = names_[slot];
    const auto value_in = [&](const Body& side, Renaming& renaming) {
      return contains(side.certain, slot) ? name : names_[renaming[slot] = new_slot(name)];
    };
    const std::string first = value_in(left, both.left);
    const std::string second = value_in(right, both.right);
    tests.push_back(fmt::format("FILTER (COALESCE(sameTerm({}, {}), true))", first, second));
    if (first == name || second == name) continue;
    tests.push_back(fmt::format("BIND (COALESCE({}, {}) AS {})", first, second, name));
    both.body.computed.push_back(slot);
  }

  const auto add = [&](Body side, const Renaming& renaming) {
    if (!renaming.empty() || !common(shared, side.computed).empty()) {
      side = named(std::move(side));
      side.literals = {atom(side.predicate, side.slots, renaming)};
    }
    Body& body = both.body;
    std::ranges::move(side.literals, std::back_inserter(body.literals));
    body.slots = united(body.slots, side.slots);
    for (const auto& [slot, own] : renaming) body.slots = united(body.slots, {own});
    body.certain = united(body.certain, side.certain);
    body.computed = united(body.computed, side.computed);
  };
  add(std::move(left), both.left);
  add(std::move(right), both.right);
  std::ranges::move(tests, std::back_inserter(both.body.literals));
  return both;
}

Body RuleWriter::join(Body left, Body right) {
  if (left.literals.empty()) return right;
  const Slots slots = united(left.slots, right.slots);
  Body body = pair(std::move(left), std::move(right)).body;
  body.slots = slots;
  return body;
}

void RuleWriter::filter(Body& body, const std::vector<Expression>& conditions) {
  for (const Expression& condition : conditions) {
    for (const Expression& test : sparql::conjuncts(condition)) {
      const bool is_negated = calls(test, Function::kNot);
      const Expression& operand = is_negated ? test.arguments.front() : test;
      body.add(operand.op == Expression::Op::kExists
                   ? (is_negated ? "not " : "") + exists(body, operand.pattern.front())
                   : fmt::format("FILTER ({})", spelled(body, test)));
    }
  }
}

void RuleWriter::extend(Body& body, Slot slot, const Expression& value) {
  const std::string expression = spelled(body, value);
  body.add(fmt::format("BIND ({} AS {})", expression, names_[slot]));
  body.slots = united(body.slots, {slot});
  body.computed = united(body.computed, {slot});
  if (value.op == Expression::Op::kConstant && value.constant.is_bound())
    body.certain = united(body.certain, {slot});
}

// The atom that holds for those solutions of `body` for which the pattern has one.
std::string RuleWriter::exists(Body& body, const Pattern& pattern) {
  const Slots around = std::exchange(outer_, body.slots);
  Body inner = pattern.op == Op::kFilter ? input_of_filter(pattern) : translate(pattern);
  std::vector<Expression> own;
  std::vector<Expression> on_both;
  if (pattern.op == Op::kFilter) {
    for (const Expression& test : pattern.expressions)
      (is_independent(mentioned(test), inner) ? own : on_both).push_back(test);
  }
  outer_ = around;
  filter(inner, own);
  const Slots key = common(body.slots, united(inner.slots, read_by(on_both)));
  if (on_both.empty() && loosely_shared(body, inner).empty()) return witness("found", key, inner, {});

  body = named(std::move(body));
  Pair both = pair(body, std::move(inner));
  filter(both.body, on_both);
  return witness("found", key, both.body, both.left);
}

std::string RuleWriter::witness(const std::string& name, const Slots& key, const Body& body,
                                const Renaming& renaming) {
  const std::string predicate = new_predicate(name);
  rule(atom(predicate, key, renaming), body.literals);
  return atom(predicate, key);
}

// Leaves only what a FILTER of a rule can hold, and only variables that `body` has.
void RuleWriter::prepare(Body& body, Expression& expression) {
  const auto is_absent = [&](const Expression& operand) {
    return operand.op == Expression::Op::kVariable && !contains(body.slots, operand.slot);
  };
  if (calls(expression, Function::kNow)) throw Untranslatable("NOW()", expression.span);
  if (calls(expression, Function::kBnode)) throw Untranslatable("BNODE()", expression.span);
  if (calls(expression, Function::kIri) && expression.constant.is_bound() &&
      options_.terms.text(expression.constant) != options_.prologue.base)
    throw Untranslatable("IRI() under a BASE of its own", expression.span);

  if (is_absent(expression)) {
    expression = sparql::make_constant({});
  } else if (calls(expression, Function::kBound) && is_absent(expression.arguments.front())) {
    expression = sparql::make_constant(model::Value::boolean(false));
  } else if (expression.op == Expression::Op::kExists) {
    const std::string found = exists(body, expression.pattern.front());
    const Slot truth = new_slot("?exists");
    std::vector<Body> cases{body, body};
    for (const bool holds : {false, true}) {
      cases[holds ? 1 : 0].add(holds ? found : "not " + found);
      extend(cases[holds ? 1 : 0], truth, sparql::make_constant(model::Value::boolean(holds)));
    }
    body = either("tested", cases);
    expression = sparql::make_variable(truth);
  }
  for (Expression& argument : expression.arguments) prepare(body, argument);
}

std::string RuleWriter::spelled(Body& body, Expression expression) {
  prepare(body, expression);
  return sparql::to_sparql(expression, style());
}

// EXISTS puts values in for variables. That is a join, where each part binds for itself those that it reads.
bool RuleWriter::is_independent(const Slots& read, const Body& body) const {
  return without(common(read, outer_), body.certain).empty();
}

void RuleWriter::require_independent(const Slots& read, const Body& body, model::Span span) const {
  if (!is_independent(read, body))
    throw Untranslatable("an EXISTS that passes values into more than triples and its own filters", span);
}

std::string RuleWriter::term(const sparql::Node& node, Side side, Literals& literals) {
  if (node.is_variable()) return names_[node.slot];
  if (!node.constant.is_bound()) return std::string(kUnbound);
  std::string text = sparql::to_sparql(node.constant, style());
  // In a prefixed name, `::` would start the name of a predicate.
  if (node.constant.kind() == model::Kind::kIri && text.find("::") != std::string::npos)
    return sparql::to_sparql(node.constant, {options_.terms});
  if (node.constant.kind() != model::Kind::kTriple) return text;
  // The terms of rules do not nest.
  const Slot quoted = new_slot("?quoted");
  literals.push_back(side == Side::kHead ? fmt::format("BIND ({} AS {})", text, names_[quoted])
                                         : fmt::format("FILTER (sameTerm({}, {}))", names_[quoted], text));
  return names_[quoted];
}

sparql::Slot RuleWriter::new_slot(const std::string& name) {
  names_.push_back(take_name(taken_variables_, name));
  return static_cast<Slot>(names_.size() - 1);
}

std::string RuleWriter::atom(const std::string& predicate, const Slots& slots,
                             const Renaming& renaming) const {
  std::vector<std::string> arguments;
  arguments.reserve(slots.size());
  for (const Slot slot : slots)
    arguments.push_back(names_[renaming.contains(slot) ? renaming.at(slot) : slot]);
  return applied(predicate, arguments);
}

sparql::PrintStyle RuleWriter::style() const {
  return {options_.terms, [this](Slot slot) { return names_[slot]; }, &options_.prologue};
}

}  // namespace semcep::patterns
