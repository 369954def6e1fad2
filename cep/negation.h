// One NOT. It keeps its step's events for the length of the window, and takes no part in runs: only a match
// that is complete asks which of those events could stand in the step's place.
#pragma once

#include <optional>
#include <vector>

#include "cep/buckets.h"
#include "cep/machine.h"
#include "cep/window.h"

namespace semcep::cep {

class Negation {
 public:
  // `columns` are those of the matches' solutions.
  Negation(const Machine& machine, Scope& scope, std::size_t step, const sparql::Slots& columns);

  // `node` is the step's event, with no parent.
  void remember(const Ref<Node>& node);

  // Removes the solutions that an event after `seen` rules out.
  void veto(Match& match, Sequence seen);
  // The latest time of an event after the path's last that could stand in; none if no such event could.
  [[nodiscard]] std::optional<model::Time> deadline(const Node& path) const;

  // An event may be listed more than once.
  void list_remembered(std::vector<const Node*>& nodes) const;
  // Returns how many events remain.
  std::size_t sweep(model::Time now);

 private:
  // Where an event must lie to stand in, bounds included.
  struct Gap {
    Sequence first = 0;
    Sequence last = ~Sequence{0};
    model::Time from = model::kDawn;
    model::Time until = model::kForever;
    std::int64_t first_place = 0;
  };
  struct Kept {
    Ref<Node> node;
    double bound = 0;
    std::size_t to_greater = 1;  // how far back the nearest with a greater bound is, or the start
  };

  // None where the NOT does not count, as its group has no event.
  [[nodiscard]] std::optional<Gap> gap_in(const Node& path) const;
  static void link(std::vector<Kept>& bucket, std::size_t at);
  void veto_by(const Node& candidate, Match& match);

  Scope& scope_;
  const std::vector<patterns::Enclosure>& enclosures_;
  const std::optional<Question>& correlated_;
  OuterWindow window_;
  Port port_;
  ByHash<std::vector<Kept>> kept_;
  Keys keys_;
};

}  // namespace semcep::cep
