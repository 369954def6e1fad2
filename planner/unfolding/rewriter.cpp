#include "planner/unfolding/rewriter.h"

#include <algorithm>

#include "patterns/conditions.h"
#include "planner/unfolding/assembly.h"
#include "planner/unfolding/simplify.h"

namespace semcep::planner::unfolding {
namespace {

using sparql::Function;
using sparql::Slots;
using Op = Pattern::Op;

// Longer VALUES stay a table.
constexpr std::size_t kMostRowsToSplit = 16;

Slots scope_of(const Conjunction& conjunction) {
  return sparql::united(keys_of(conjunction.terms), keys_of(conjunction.computed));
}

// What it tells a pattern that is nested in it.
Conjunction seen_from_inside(const Conjunction& outer, Slot first_own) {
  return {
      .terms = outer.terms, .computed = outer.computed, .required = outer.required, .first_own = first_own};
}

std::map<Slot, std::size_t> uses_in(Pattern pattern) {
  std::map<Slot, std::size_t> uses;
  sparql::for_each_slot(pattern, [&](const Slot& slot) { ++uses[slot]; });
  return uses;
}

}  // namespace

std::vector<std::vector<TriplePattern>> default_graph_parts(Pattern pattern) {
  std::vector<std::vector<TriplePattern>> parts;
  sparql::walk(pattern, {.pattern = [&](Pattern& part) {
                 if (part.op == Op::kGraph || part.op == Op::kService) part.children.clear();
                 if (!part.triples.empty()) parts.push_back(part.triples);
               }});
  return parts;
}

Rewriter::Rewriter(Pattern block, const Slots& outputs, const EventFacts& facts, PathRules& paths,
                   const Containment& containment, Context& context)
    : facts_(facts),
      paths_(paths),
      containment_(containment),
      context_(context),
      uses_(uses_in(std::move(block))) {
  for (const Slot slot : outputs) ++uses_[slot];
}

Union Rewriter::rewrite(const Pattern& pattern, const Conjunction& given) {
  switch (pattern.op) {
    case Op::kBgp: return match(pattern.triples, given);
    case Op::kJoin: return rewrite_join(pattern, given);
    case Op::kLeftJoin: return rewrite_optional(pattern, given);
    case Op::kFilter: return filtered(rewrite(pattern.children.front(), given), pattern.expressions);
    case Op::kMinus: return rewrite_minus(pattern, given);
    case Op::kExtend: return rewrite_bind(pattern, given);
    case Op::kValues: return rewrite_values(pattern, given);
    case Op::kSelect: return rewrite_select(pattern, given);
    case Op::kGraph:
    case Op::kService: return seal(pattern, given);
    case Op::kUnion: break;
  }
  Union found;
  for (const Pattern& child : pattern.children) {
    for (Conjunction& each : rewrite(child, given)) add_settled(found, std::move(each), context_);
  }
  return found;
}

bool Rewriter::reads_event(const Pattern& pattern, const Conjunction& given) {
  return std::ranges::any_of(default_graph_parts(pattern), [&](const std::vector<TriplePattern>& triples) {
    return std::ranges::any_of(triples, [&](const auto& triple) { return facts_.is_role(triple); }) ||
           std::ranges::any_of(match(triples, given), &Conjunction::uses_event);
  });
}

// Triples go in the order in which they hang together, so that new nodes prune early.
Union Rewriter::match(std::vector<TriplePattern> triples, const Conjunction& given) {
  Union found{given};
  while (!triples.empty() && !found.empty()) {
    const auto next = std::ranges::max_element(triples, {}, [&](const TriplePattern& triple) {
      const auto& terms = found.front().terms;
      const bool is_tied = terms.contains(triple.subject.slot) || terms.contains(triple.object.slot);
      return std::pair(facts_.is_role(triple), is_tied);
    });
    for (Conjunction& partial : std::exchange(found, {})) match(std::move(partial), *next, given, found);
    triples.erase(next);
  }
  return found;
}

void Rewriter::match(Conjunction conjunction, const TriplePattern& written, const Conjunction& given,
                     Union& found) {
  const TriplePattern triple = instantiate(written, conjunction, context_);
  facts_.match_knowledge(conjunction, triple, found);
  facts_.match_event(conjunction, paths_.goal_of(triple), found);
  if (!patterns::may_be_empty(triple)) return;
  // What is substituted is a constant, which matches itself even if it is in no triple.
  const auto is_given_and_new = [&](const Node& end) {
    return given.terms.contains(end.slot) && context_.is_new(given.terms.at(end.slot));
  };
  if (is_given_and_new(written.subject) || is_given_and_new(written.object)) {
    conjunction.equations.emplace_back(triple.subject, triple.object);
    add_settled(found, std::move(conjunction), context_);
  } else {
    facts_.match_new_node(conjunction, triple, found);
  }
}

Union Rewriter::rewrite_join(const Pattern& pattern, const Conjunction& given) {
  std::vector<TriplePattern> triples;
  for (const Pattern& child : pattern.children) std::ranges::copy(child.triples, std::back_inserter(triples));
  Union found = match(std::move(triples), given);
  for (const Pattern& child : pattern.children) {
    if (child.op != Op::kBgp) found = join(found, rewrite(child, given), context_);
  }
  return found;
}

Union Rewriter::rewrite_optional(const Pattern& pattern, const Conjunction& given) {
  Union left = rewrite(pattern.children[0], given);
  const Slots read =
      sparql::without(sparql::in_scope(pattern.children[1]),
                      private_to(sparql::make_filter(pattern.children[1], pattern.expressions)));
  const Slot first_right = context_.next_variable();
  const Union right = rewrite(pattern.children[1], given);
  const auto matches_of = [&](const Conjunction& one) {
    return filtered(join({one}, right, context_), pattern.expressions);
  };
  Union found;
  for (Conjunction& one : left) {
    if (std::ranges::includes(keys_of(one.terms), read)) {
      add_settled(found, std::move(one), context_);
      continue;
    }
    for (Conjunction& both : matches_of(one)) add_settled(found, std::move(both), context_);
    exclude(one, matches_of(seen_from_inside(one, first_right)), found);
  }
  return found;
}

Union Rewriter::rewrite_minus(const Pattern& pattern, const Conjunction& given) {
  const Union left = rewrite(pattern.children[0], given);
  const Slot first_right = context_.next_variable();
  const Union right = rewrite(pattern.children[1], given);
  Union found;
  for (const Conjunction& one : left) {
    const Slots own = sparql::without(scope_of(one), scope_of(given));
    Union sharing = right;
    std::erase_if(sharing,
                  [&](const Conjunction& other) { return sparql::common(own, scope_of(other)).empty(); });
    exclude(one, join({seen_from_inside(one, first_right)}, sharing, context_), found);
  }
  return found;
}

Union Rewriter::rewrite_bind(const Pattern& pattern, const Conjunction& given) {
  const Slot slot = pattern.slots.front();
  if (given.terms.contains(slot)) throw Obstacle("a BIND in EXISTS assigns a variable from outside");
  Union found;
  for (Conjunction& one : rewrite(pattern.children.front(), given)) {
    Expression value = simplified(in_terms_of(pattern.expressions.front(), one), one, context_);
    if (const std::optional<Node> term = node_of(value)) {
      Conjunction bound = one;
      bound.terms.emplace(slot, *term);
      require(bound, *term, context_);
      add_settled(found, std::move(bound), context_);
      one.filters.push_back(negated(sparql::make_call(Function::kBound, {std::move(value)})));
    } else if (value.op != Expression::Op::kConstant) {
      one.computed.emplace(slot, std::move(value));
    }
    add_settled(found, std::move(one), context_);
  }
  return found;
}

Union Rewriter::rewrite_values(const Pattern& pattern, const Conjunction& given) {
  if (pattern.rows.size() > kMostRowsToSplit) return seal(pattern, given);
  Union rows(pattern.rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < pattern.slots.size(); ++column) {
      const model::Value value = pattern.rows[row][column];
      if (value.is_bound()) rows[row].terms.emplace(pattern.slots[column], Node{.constant = value});
    }
  }
  return join({given}, rows, context_);
}

Union Rewriter::rewrite_select(const Pattern& pattern, const Conjunction& given) {
  const sparql::Select& select = pattern.select.front();
  const bool computes =
      std::ranges::any_of(select.projection, [](const auto& each) { return each.expression.has_value(); });
  // What it does not project has slots of its own.
  if (!computes && !select.grouped && select.having.empty() && !select.values && !select.limit &&
      select.offset == 0)
    return rewrite(select.where, given);
  if (reads_event(pattern, given))
    throw Obstacle("a subquery groups, limits or computes over the event's triples");
  return seal(pattern, given);
}

Union Rewriter::seal(const Pattern& pattern, const Conjunction& given) {
  const Slots bound = sparql::without(sparql::in_scope(pattern), scope_of(given));
  if (!std::ranges::includes(sparql::always_bound(pattern), sparql::without(bound, private_to(pattern))))
    throw Obstacle("a subquery, SERVICE, GRAPH or long VALUES may leave a variable unbound");
  Conjunction result = given;
  std::map<Slot, Slot> names;
  for (const Slot slot : sparql::mentioned(pattern)) {
    const auto term = given.terms.find(slot);
    if (term != given.terms.end() && !context_.is_attribute(term->second))
      throw Obstacle("a subquery, SERVICE, GRAPH or long VALUES in EXISTS reads a variable from outside");
    names.emplace(slot, term == given.terms.end() ? context_.new_variable().slot : term->second.slot);
  }
  Sealed& part = result.sealed.emplace_back(Sealed{pattern});
  sparql::for_each_slot(part.pattern, [&](Slot& slot) { slot = names.at(slot); });
  for (const Slot slot : sparql::common(bound, sparql::always_bound(pattern)))
    part.arguments[names.at(slot)] = result.terms[slot] = context_.new_variable();
  return {result};
}

Union Rewriter::filtered(Union alternatives, const std::vector<Expression>& filters) {
  for (const Expression& each : filters) {
    for (Conjunction& one : std::exchange(alternatives, {})) apply(std::move(one), each, alternatives);
  }
  return alternatives;
}

// An EXISTS that must hold becomes a join, whose triples the planner can see.
void Rewriter::apply(Conjunction conjunction, const Expression& filter, Union& found) {
  if (is_call(filter, Function::kAnd)) {
    for (Conjunction& each : filtered({conjunction}, filter.arguments))
      add_settled(found, std::move(each), context_);
  } else if (is_call(filter, Function::kOr) && sparql::has_exists(filter)) {
    for (const Expression& operand : filter.arguments) apply(conjunction, operand, found);
  } else if (filter.op == Expression::Op::kExists) {
    Union inner = rewrite_exists(filter.pattern.front(), conjunction, conjunction.first_own);
    for (Conjunction& each : inner) {
      std::erase_if(each.terms, [&](const auto& term) { return !conjunction.terms.contains(term.first); });
      each.computed.clear();
    }
    for (Conjunction& each : join({conjunction}, inner, context_))
      add_settled(found, std::move(each), context_);
  } else if (is_call(filter, Function::kNot) && filter.arguments.front().op == Expression::Op::kExists) {
    const Pattern& pattern = filter.arguments.front().pattern.front();
    exclude(conjunction, rewrite_exists(pattern, conjunction, context_.next_variable()), found);
  } else {
    conjunction.filters.push_back(in_terms_of(filter, conjunction));
    add_settled(found, std::move(conjunction), context_);
  }
}

void Rewriter::exclude(Conjunction conjunction, Union matches, Union& found) {
  for (const Conjunction& each : witnesses(std::move(matches)))
    conjunction.filters.push_back(fails(each, conjunction.required));
  add_settled(found, std::move(conjunction), context_);
}

Union Rewriter::rewrite_exists(const Pattern& pattern, const Conjunction& outer, Slot first_own) {
  if (!sparql::common(sparql::mentioned(pattern), keys_of(outer.computed)).empty())
    throw Obstacle("an EXISTS reads a value that BIND computes");
  Conjunction given = seen_from_inside(outer, first_own);
  given.computed.clear();
  return rewrite(pattern, given);
}

Expression Rewriter::in_terms_of(Expression expression, const Conjunction& conjunction) {
  if (expression.op == Expression::Op::kExists) {
    Union inner = rewrite_exists(expression.pattern.front(), conjunction, context_.next_variable());
    return some_holds(witnesses(std::move(inner)), conjunction.required);
  }
  if (expression.op == Expression::Op::kVariable) {
    if (conjunction.computed.contains(expression.slot)) {
      const Expression& value = conjunction.computed.at(expression.slot);
      context_.spend(size_of(value));
      return value;
    }
    const auto term = conjunction.terms.find(expression.slot);
    return expression_of(term == conjunction.terms.end() ? Node{} : term->second);
  }
  for (Expression& argument : expression.arguments) argument = in_terms_of(std::move(argument), conjunction);
  return expression;
}

// The fewest that tell whether there is a solution.
Union Rewriter::witnesses(Union alternatives) const {
  for (Conjunction& each : alternatives) {
    each.terms.clear();
    each.computed.clear();
  }
  return containment_.minimized(std::move(alternatives));
}

Slots Rewriter::private_to(Pattern part) const {
  std::map<Slot, std::size_t> uses = uses_in(std::move(part));
  std::erase_if(uses, [this](const auto& use) { return uses_.at(use.first) > use.second; });
  return keys_of(uses);
}

}  // namespace semcep::planner::unfolding
