// `?alias` is the node of that step's event.
#include <fmt/core.h>

#include "patterns/binder/draft.h"
#include "patterns/binder/graphs.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Pattern;
using Op = Pattern::Op;

bool applies_to_left(const Pattern& pattern) {
  return pattern.op == Op::kExtend || pattern.op == Op::kLeftJoin || pattern.op == Op::kMinus;
}

// As if it were written first in the group, where BIND, OPTIONAL and MINUS see it.
void put_first(Context& context, Pattern& group, const sparql::TriplePattern& triple) {
  const Slot node = triple.subject.slot;
  if (group.op == Op::kBgp) {
    group.triples.insert(group.triples.begin(), triple);
  } else if (applies_to_left(group)) {
    if (group.op == Op::kExtend && group.slots.front() == node)
      context.error(group.span, "BIND cannot set the node of the event", "rename the variable or the alias");
    put_first(context, group.children.front(), triple);
  } else if (group.op == Op::kJoin) {
    // A later part may be the block of an IF, which is a group of its own.
    for (Pattern& part : group.children) {
      if (&part == &group.children.front() ||
          (applies_to_left(part) && sparql::contains(sparql::mentioned(part), node)))
        put_first(context, part, triple);
    }
    if (group.children.front().op != Op::kJoin) return;
    std::vector<Pattern> front = std::move(group.children.front().children);
    group.children.erase(group.children.begin());
    group.children.insert(group.children.begin(), front.begin(), front.end());
  } else {
    group = {
        .op = Op::kJoin, .children = {{.triples = {triple}, .span = triple.span}, group}, .span = group.span};
  }
}

}  // namespace

void bind_event_nodes(Draft& draft) {
  Context& context = draft.context;
  for (Slot slot = 0; slot < draft.event.variables.size(); ++slot) {
    const sparql::Variable& variable = draft.event.variables[slot];
    if (variable.role != sparql::Variable::Role::kNamed) continue;
    for (const std::size_t index : draft.steps_of(variable.name)) {
      Step& step = draft.event.steps[index];
      const Draft::Facts& facts = draft.facts[index];
      if (facts.has_source && !context.program.streams[step.source.stream].has_graphs()) {
        context.error(variable.span,
                      fmt::format("?{0} is the node of the event '{0}', but '{1}' has no graphs",
                                  variable.name, facts.source.value),
                      "rename the variable or the alias");
      }
      put_first(context, step.block.body, role_triple(slot, kEventNode, variable.span, context.terms));
    }
  }
}

}  // namespace semcep::patterns::binder
