// The terms of an unfolding. Its slots are its own: first the stream's columns, then variables. The event's
// nodes are constants that equal nothing else, and a variable never stands for one of them.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <vector>

#include "model/term_table.h"
#include "patterns/program.h"

namespace semcep::planner::unfolding {

using sparql::Expression;
using sparql::Node;
using sparql::Pattern;
using sparql::Slot;
using sparql::TriplePattern;

// Ends an unfolding that would not be exact, or not small.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Context {
 public:
  Context(const patterns::Stream& stream, model::TermTable& table);

  // The attributes, and then the time of arrival.
  [[nodiscard]] Slot columns() const { return static_cast<Slot>(schema_.attributes.size() + 1); }
  [[nodiscard]] Slot next_variable() const { return next_; }
  Node new_variable() { return {.slot = next_++}; }

  // A node of one of the mapping's triples.
  [[nodiscard]] Node mapped(const Node& node) const;

  [[nodiscard]] bool is_attribute(const Node& node) const { return node.slot < columns(); }
  [[nodiscard]] bool is_new(model::Value value) const;
  [[nodiscard]] bool is_new(const Node& node) const { return !node.is_variable() && is_new(node.constant); }
  [[nodiscard]] bool mentions_new(Pattern pattern) const;
  // Where the constant or the declared type tells.
  [[nodiscard]] std::optional<bool> is_literal(const Node& node) const;

  // Counts work, and throws once there has been too much.
  void spend(std::size_t steps = 1);

  model::TermTable& terms;
  const model::Value type;

 private:
  const model::Schema& schema_;
  std::vector<model::Value> new_nodes_;
  Slot next_;
  std::size_t spent_ = 0;
};

inline bool same(const Node& left, const Node& right) {
  return left.slot == right.slot && (left.is_variable() || left.constant == right.constant);
}

inline auto nodes_of(auto& triple) { return std::array{&triple.subject, &triple.predicate, &triple.object}; }

bool same(const TriplePattern& left, const TriplePattern& right);
// False where their paths or constants differ.
bool may_match(const TriplePattern& left, const TriplePattern& right);

}  // namespace semcep::planner::unfolding
