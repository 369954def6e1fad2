#include "patterns/binder/rule_types.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace semcep::patterns::binder {
namespace {

using model::AttributeType;

// Each is empty unless its subject is always a number of one type.
std::string_view type_of(AttributeType type) {
  switch (type) {
    case AttributeType::kInteger: return "an INTEGER";
    case AttributeType::kDecimal: return "a DECIMAL";
    case AttributeType::kDouble: return "a DOUBLE";
    default: return {};
  }
}

std::string_view type_of(const sparql::Node& argument, const Rule& rule) {
  const bool is_integer =
      argument.is_variable()
          ? std::ranges::any_of(rule.tests,
                                [&](const Test& test) {
                                  return test.kind == Test::Kind::kRange && test.target == argument.slot;
                                })
          : argument.constant.kind() == model::Kind::kInteger;
  return is_integer ? type_of(AttributeType::kInteger) : "";
}

std::string_view type_of(const Atom& atom, std::size_t place, const RuleContext& block,
                         const Program& program) {
  const Predicate& predicate = block.predicates[atom.predicate];
  if (predicate.origin == Predicate::Origin::kEvents && !predicate.is_concluded && !predicate.is_stored)
    return type_of(
        program.streams[predicate.source->stream].schema.attributes[predicate.attributes[place]].type);
  std::string_view type;
  if (predicate.origin != Predicate::Origin::kOwn) return type;
  for (const Rule& rule : block.rules) {
    if (!rule.head || rule.head->predicate != atom.predicate) continue;
    type = type_of(rule.head->arguments[place], rule);
    if (type.empty()) break;
  }
  return type;
}

}  // namespace

void warn_of_terms_that_never_join(Context& context, const RuleContext& block) {
  for (const Rule& rule : block.rules) {
    std::map<Slot, std::string_view> types;
    for (const Literal& literal : rule.literals) {
      const bool is_event = block.predicates[literal.atom.predicate].origin == Predicate::Origin::kEvents;
      for (std::size_t place = 0; place < literal.atom.arguments.size(); ++place) {
        const sparql::Node& argument = literal.atom.arguments[place];
        if (!argument.is_variable() && (!is_event || argument.constant.kind() != model::Kind::kString))
          continue;
        const std::string_view type = type_of(literal.atom, place, block, context.program);
        if (type.empty()) continue;
        const std::string_view other =
            argument.is_variable() ? types.emplace(argument.slot, type).first->second : "a string";
        if (other == type) continue;
        context.warning(argument.span,
                        fmt::format("{} is {}, and this place has {}, so they never join",
                                    context.text(argument.span), other, type),
                        argument.is_variable()
                            ? "give it two names and compare them with =, which goes by value"
                            : "write a number, or start a variable with a capital");
      }
    }
  }
}

}  // namespace semcep::patterns::binder
