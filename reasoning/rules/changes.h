#pragma once

#include <span>
#include <vector>

#include "reasoning/reasoner.h"

namespace semcep::reasoning {

// The atoms that begin or cease to hold at one point. They are reported by output, and then by their
// arguments.
class Changes {
 public:
  void add(std::size_t output, std::span<const model::Value> arguments, bool holds);
  // It is empty afterwards.
  void report(model::Time time, const Output& output, const model::TermTable& terms);

 private:
  struct Change {
    std::size_t output = 0;
    std::size_t first_cell = 0;
    std::uint64_t rank = 0;  // of its first arguments, if they are small numbers; else 0
  };

  std::vector<Change> changes_;
  std::vector<model::Value> cells_;
};

}  // namespace semcep::reasoning
