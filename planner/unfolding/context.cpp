#include "planner/unfolding/context.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/vocabulary.h"
#include "sparql/analysis.h"

namespace semcep::planner::unfolding {
namespace {

constexpr std::size_t kMostSteps = 1'000'000;

}  // namespace

Context::Context(const patterns::Stream& stream, model::TermTable& table)
    : terms(table), type(table.iri(model::iri::kType)), schema_(stream.schema), next_(columns()) {
  // No syntax allows spaces in a label.
  for (std::size_t slot = schema_.attributes.size(); slot < stream.mapping->width; ++slot)
    new_nodes_.push_back(terms.blank(fmt::format("new node {}", slot)));
}

Node Context::mapped(const Node& node) const {
  if (!node.is_variable() || node.slot < schema_.attributes.size()) return node;
  return {.constant = new_nodes_.at(node.slot - schema_.attributes.size())};
}

bool Context::is_new(model::Value value) const { return std::ranges::count(new_nodes_, value) > 0; }

bool Context::mentions_new(Pattern pattern) const {
  bool found = false;
  sparql::walk(pattern, {.expression = [&](const Expression& part) { found |= is_new(part.constant); }});
  return found;
}

std::optional<bool> Context::is_literal(const Node& node) const {
  if (!node.is_variable()) return node.constant.is_literal();
  if (!is_attribute(node)) return std::nullopt;
  if (node.slot == schema_.attributes.size()) return true;
  const model::AttributeType declared = schema_.attributes[node.slot].type;
  if (declared == model::AttributeType::kAny) return std::nullopt;
  return declared != model::AttributeType::kIri;
}

void Context::spend(std::size_t steps) {
  spent_ += steps;
  if (spent_ > kMostSteps) throw Obstacle("there are too many ways to derive it from the event's triples");
}

bool same(const TriplePattern& left, const TriplePattern& right) {
  return left.path == right.path && same(left.subject, right.subject) && same(left.object, right.object) &&
         same(left.predicate, right.predicate);
}

bool may_match(const TriplePattern& left, const TriplePattern& right) {
  const auto fit = [](const Node& one, const Node& other) {
    return one.is_variable() || other.is_variable() || one.constant == other.constant;
  };
  return left.path == right.path && fit(left.predicate, right.predicate) && fit(left.object, right.object) &&
         fit(left.subject, right.subject);
}

}  // namespace semcep::planner::unfolding
