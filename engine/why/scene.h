#pragma once

#include <array>
#include <map>

#include "engine/why/runner.h"

namespace semcep::engine::why {

using Triple = std::array<model::Value, 3>;

// The latest event of each step of a match.
using Sample = std::map<std::size_t, Event>;

// What a block sees for one event: the knowledge, and the event's graph if it has one.
class Scene {
 public:
  Scene(Runner& runner, Event event);

  // False for an event of which only the attributes that several streams share are known.
  [[nodiscard]] bool is_known() const { return stream().members.empty(); }
  [[nodiscard]] const std::vector<Triple>& event_triples() const { return triples_; }

  // The solutions of `pattern`, each as a copy of `row` with its variables filled in. The slots in `inputs`,
  // and those that `row` binds, are given.
  [[nodiscard]] model::Table solve(const sparql::Pattern& pattern, std::span<const model::Value> row,
                                   const std::vector<sparql::Slot>& inputs = {}) const;
  // The same for a part of the block of a statement, with the attributes of `sample`.
  [[nodiscard]] model::Table solve(const sparql::Pattern& pattern, const patterns::ComplexEvent& statement,
                                   const Sample& sample) const;

  [[nodiscard]] std::string text(model::Value term) const;

  Runner& runner;

 private:
  [[nodiscard]] const patterns::Stream& stream() const { return runner.job.program.streams[event_.stream]; }

  Event event_;
  std::vector<Triple> triples_;
};

// By slot, the values of the references that name an attribute of one of the sample's events.
std::vector<model::Value> attributes_in(const Sample& sample, const patterns::ComplexEvent& statement,
                                        const patterns::Program& program);

// The terms of `triple` under the solution `row`; unbound where it has none.
Triple filled(const sparql::TriplePattern& triple, std::span<const model::Value> row);

// As the program would write it, or `unbound`.
std::string text_of(model::Value term, const Job& job);

// The same, but a double is a bare number: for where its type makes no difference.
std::string value_text(model::Value term, const Job& job);

}  // namespace semcep::engine::why
