#pragma once

#include "engine/include/semcep/semcep.h"
#include "engine/run.h"

namespace semcep {

struct Program::Implementation {
  static const Implementation& of(const Program& program) { return *program.implementation_; }

  // For a run of the program. They refer to nothing of `given` but its `stop`.
  [[nodiscard]] engine::RunOptions options_for(const Options& given) const;

  engine::RunOptions options;  // that give the program, from its text as it was read
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<std::string> warnings;
};

}  // namespace semcep
