// What a path and an event must agree on to have a chance of joining: the variables that both surely bind,
// the two sides of each `=` between them, and one `<` or `>`. It only narrows the search; the Join decides.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cep/scope.h"

namespace semcep::cep {

// A path can join an event only if they have a hash in common, and the path's bound is at most the event's.
struct Keys {
  std::vector<std::uint64_t> hashes;
  double bound = 0;
};

// The same for values that are `=`.
std::uint64_t hash_for_equality(model::Value value, const model::TermTable& terms);

class JoinKey {
 public:
  struct Columns {
    sparql::Slots all;
    sparql::Slots certain;

    friend auto operator<=>(const Columns&, const Columns&) = default;
  };

  JoinKey(Scope& scope, std::size_t step, const Columns& of_path, const Columns& of_event,
          std::span<const sparql::Expression* const> filters);

  [[nodiscard]] bool is_ordered() const { return path_.ordered.has_value(); }
  [[nodiscard]] bool is_trivial() const { return path_.equal.empty() && !is_ordered(); }

  void of_path(const Node& path, const model::Table& solutions, Keys& keys) const;
  void of_event(const Node& node, Keys& keys) const;

 private:
  struct Side {
    sparql::Slots columns;
    std::vector<Formula> equal;
    std::optional<Formula> ordered;
  };

  void add_comparison(sparql::Function function, const sparql::Expression& of_path,
                      const sparql::Expression& of_event);
  // The bound is the least over the solutions of `sign` times the ordered value.
  void find(const Side& side, const Node& node, const model::Table& solutions, double sign, Keys& keys) const;

  Scope* scope_;
  Side path_;
  Side event_;
  double direction_ = 1;  // -1 where the path's value must be the greater
};

}  // namespace semcep::cep
