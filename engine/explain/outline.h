// A statement as it will run: where each of its conditions is decided, and its automaton.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/job.h"

namespace semcep::engine::explain {

// Its conditions include those of the logical events that it reads. They are SPARQL text.
struct StepOutline {
  std::string alias;
  std::string source;
  bool is_negated = false;
  bool reads_graphs = false;
  std::vector<std::string> column_filters;  // on the event alone, before any question
  std::vector<planner::Test::BlockPlace> blocks;
  std::vector<std::string> solution_filters;  // on the event and a solution of its block
  std::vector<std::string> join_filters;      // left to detection
  std::optional<std::string> block_per_run;
};

struct StateOutline {
  struct Transition {
    std::string alias;
    std::size_t target = 0;
  };
  bool is_complete = false;
  std::vector<Transition> transitions;
};

struct Outline {
  std::string name;
  std::string policy;
  std::optional<std::string> window;
  std::vector<StepOutline> steps;
  std::size_t state_count = 0;
  std::vector<StateOutline> states;  // only the first few of a large automaton
};

struct Definition {
  std::string name;
  std::string expression;
  std::vector<std::string> defined_from;
};

std::vector<Definition> definitions_of(const Job& job);
Outline outline_of(const Job& job, const planner::StatementDemand& statement);

}  // namespace semcep::engine::explain
