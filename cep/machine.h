// A statement compiled for detection: its automaton, and for each transition the join that guards it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "cep/join.h"
#include "cep/join_key.h"
#include "patterns/automaton.h"
#include "patterns/conditions.h"

namespace semcep::cep {

// All transitions that take one step's event under the same join. Runs wait at ports.
struct Port {
  std::size_t step = 0;
  Join join;
  JoinKey key;
  std::vector<const Formula*> filters;
  bool reads_variables = false;  // in its filters, or by sharing one
};

struct Edge {
  std::size_t port = 0;
  std::size_t target = 0;
  // Whether the target's columns are those of the run before, or of the event's block.
  bool keeps_run = false;
  bool keeps_event = false;
};

struct State {
  JoinKey::Columns columns;  // the variables that are bound so far and will be read again
  std::vector<Edge> edges;
  bool complete = false;
  bool has_waiting_filter = false;
  bool needs_replay = false;  // a filter applies that the joins leave out
  // Runs that agree on their solutions and on these values have the same future.
  bool merges = false;
  References remembered;
};

struct Filter {
  const patterns::JoinFilter* written = nullptr;
  Formula formula;
  // Its verdict may change as the run grows, or concerns repetitions that have passed. It is then left out of
  // the joins, and tested on the whole path.
  bool is_replayed = false;
};

class Machine {
 public:
  Machine(const patterns::ComplexEvent& statement, const patterns::Conditions& split, Scope& scope);

  // Whether the filter's step has an event, and it waits for no other.
  [[nodiscard]] bool applies(const Filter& filter, std::size_t state) const;
  // The outputs that outlast a repetition, of the steps that have an event.
  [[nodiscard]] JoinKey::Columns bound_in(std::size_t state) const;
  // `chosen` numbers the filters.
  [[nodiscard]] Port make_port(std::size_t step, const JoinKey::Columns& columns,
                               const std::vector<std::size_t>& chosen) const;

  const patterns::ComplexEvent& event;
  const patterns::Conditions& conditions;
  patterns::Automaton automaton;
  std::vector<Filter> filters;
  std::vector<std::optional<Question>> correlated;  // by step
  std::deque<Port> ports;
  std::vector<State> states;
  bool has_inner_windows = false;
  bool merges = false;

 private:
  [[nodiscard]] bool may_change(const Filter& filter, std::size_t state) const;
  void describe(std::size_t state);
  void connect(std::size_t state);
  std::size_t port_for(std::size_t step, const JoinKey::Columns& columns,
                       const std::vector<std::size_t>& chosen);

  Scope& scope_;
  std::map<std::tuple<std::size_t, JoinKey::Columns, std::vector<std::size_t>>, std::size_t> port_numbers_;
};

}  // namespace semcep::cep
