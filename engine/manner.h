// What `explain`, `why` and the service must know of each kind of reasoner. All else treats them alike.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "patterns/program.h"

namespace semcep::engine {

// When a reasoner is evaluated, and what it then reports.
struct Manner {
  std::string kind;  // `query` or `rules`
  std::string mode;  // `pull` or `push`
  std::vector<model::Duration> steps;
  std::string stream_operator;  // empty if it has none
  std::string summary;          // all of that, for people
};

Manner manner_of(const patterns::Reasoner& reasoner);

// An event that has come to a reasoner.
struct Received {
  std::size_t source = 0;
  std::size_t stream = 0;
  model::Time time = 0;
  std::vector<model::Value> attributes;
};

struct Holding {
  std::string window;  // as it is written
  std::size_t source = 0;
  std::vector<std::size_t> events;
};

// Which of `events` each window held for a row of that `time`. They are all that came before the row.
std::vector<Holding> holdings_of(const patterns::Reasoner& reasoner, std::span<const Received> events,
                                 model::Time time, const patterns::Program& program, model::TermTable& terms);

}  // namespace semcep::engine
