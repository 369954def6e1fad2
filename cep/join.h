#pragma once

#include <span>
#include <utility>
#include <vector>

#include "cep/scope.h"

namespace semcep::cep {

using Filters = std::span<const Formula* const>;

// Joins the solutions of a path (left) with those of one node's own block (right), under filters.
// `node` lies on `path`, and is usually its end.
class Join {
 public:
  Join(Scope& scope, sparql::Slots left, sparql::Slots right);

  // Appends the `columns` of each joined solution to `out`; with no columns, stops at the first.
  void append_joined(const Node& node, const Node& path, const model::Table& left, Filters filters,
                     const sparql::Slots& columns, model::Table& out) const;

  // Keeps the rows of `left` that join, or those that do not.
  enum class Keep : std::uint8_t { kJoining, kNotJoining };
  void keep(Keep which, const Node& node, const Node& path, model::Table& left, Filters filters) const;

 private:
  [[nodiscard]] const model::Table& right_of(const Node& node) const;
  [[nodiscard]] bool joins(std::span<const model::Value> left, std::span<const model::Value> right,
                           Filters filters) const;

  Scope* scope_;
  sparql::Slots left_;
  sparql::Slots right_;
  std::vector<std::pair<std::size_t, std::size_t>> shared_;  // a variable's column on each side
};

}  // namespace semcep::cep
