// Explains why a program's statements match as often as they do.
#pragma once

#include "engine/run.h"
#include "engine/why/report.h"

namespace semcep::engine::why {

// Names the event to trace by its time or by its line; with neither, all events are counted.
struct Choice {
  std::string stream;  // may be empty where only one comes into question
  std::optional<model::Time> time;
  std::optional<std::uint64_t> line;
};

// Throws model::Error, and model::Stopped if it is interrupted.
Report explain_matches(const RunOptions& options, const Choice& choice);

}  // namespace semcep::engine::why
