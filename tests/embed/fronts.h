// Runs a program in the ways that a host can, with as much trouble on the way as the dice allow.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/twin/dice.h"

namespace semcep::twin {

struct Feed {
  std::string program;                                       // a path
  std::map<std::string, std::vector<std::string>> messages;  // by stream, one event each, in time order
  bool close_windows = false;
};

// Both give JSON Lines. An engine is saved, and replaced by a new one, now and then.
std::string through_library(const Feed& feed, Dice& dice);
// Events are shuffled and shards are rescaled. They hear of the watermark at different times.
std::string through_shards(const Feed& feed, Dice& dice);

std::vector<std::string> lines_of(const std::string& text);
std::vector<std::string> sorted_lines(const std::string& text);

}  // namespace semcep::twin
