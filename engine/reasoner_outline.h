// A query or rules as they will run, or have run.
#pragma once

#include <string>
#include <vector>

#include "engine/manner.h"
#include "engine/replay.h"
#include "reasoning/reasoner.h"

namespace semcep::engine {

struct ReasonerOutline {
  struct End {
    std::string name;
    std::uint64_t count = 0;  // of events or rows
  };

  std::size_t reasoner = 0;
  std::string name;
  Manner manner;
  std::vector<End> sources;
  std::vector<reasoning::OutlineStep> steps;
  std::vector<End> outputs;  // its producers
  bool is_counted = false;
  bool is_waiting = false;  // for the clock, with events in its windows
};

// For each reasoner of the job's demand. It plans them, and counts nothing. Throws model::Error.
std::vector<ReasonerOutline> outline_reasoners(Job& job, kb::Knowledge& knowledge);

// The same with the counts of a replay, between its rounds. `count_reasoners` comes before the first.
void count_reasoners(const Job& job, Replay& replay);
std::vector<ReasonerOutline> outline_reasoners(const Job& job, Replay& replay);

std::string source_name(const patterns::Program& program, const patterns::Source& source);
// `1, 2`: for people, steps count from 1.
std::string input_list(const std::vector<std::size_t>& inputs);

}  // namespace semcep::engine
