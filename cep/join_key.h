// What a path and an event must agree on to have a chance of joining: the variables that both surely bind,
// the two sides of each `=` between them, and one `<` or `>`. It only narrows the search; the Join decides.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cep/partition_hash.h"
#include "cep/scope.h"

namespace semcep::cep {

// A path can join an event only if they have a hash in common, and the path's bound is at most the event's.
struct Keys {
  std::vector<std::uint64_t> hashes;
  double bound = 0;
};

// An event that has no node yet. Most never get one, as no run waits for them.
struct Sighting {
  const model::EventBatch& batch;
  std::size_t row = 0;
  const Offer& offer;
  const Partition& partition;
};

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

  void of_path(const Node& path, const model::Table& solutions, Keys& keys) const;
  void of_event(const Node& node, Keys& keys) const;
  // For a key that has no formula to evaluate on the event's side.
  [[nodiscard]] bool reads_sightings() const { return event_.is_plain; }
  void of_event(const Sighting& event, Keys& keys) const;

 private:
  struct Part {
    Formula formula;
    // Where it is no more than one of these.
    std::optional<std::size_t> column;
    std::optional<PlainReference> reference;
  };
  struct Side {
    sparql::Slots columns;
    std::vector<Part> equal;
    std::optional<Part> ordered;
    bool is_plain = true;
    bool reads_solutions = false;
    bool may_repeat = false;  // as solutions may differ in a column that is no part
  };

  void add_comparison(sparql::Function function, const sparql::Expression& of_path,
                      const sparql::Expression& of_event);
  Part make_part(Side& side, const sparql::Expression& expression);
  static void note_repeats(Side& side);
  void find(const Side& side, const Node& node, const model::Table& solutions, double sign, Keys& keys) const;
  void collect(const Side& side, std::uint64_t seed, const model::Table& solutions, double sign, Keys& keys,
               const auto& value_of) const;

  Side event_;
  Side path_;
  Scope* scope_;
  double direction_ = 1;  // -1 where the path's value must be the greater
};

}  // namespace semcep::cep
