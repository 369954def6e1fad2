// The definition of the command line as plain data, from which the man page and the completions are written.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace semcep::cli {

struct Parameter {
  std::string name;   // `--flag`, or `PROGRAM` for a positional argument
  std::string value;  // what help calls a flag's argument; empty if it takes none
  std::string description;
  std::vector<std::string> suggestions;
  bool is_required = false;
  bool is_repeatable = false;
};

struct Outline {
  std::string name;       // `load`
  std::string full_name;  // `semcep kb load`
  std::string description;
  std::string examples;  // as given to Command::examples
  std::vector<Parameter> arguments;
  std::vector<Parameter> flags;
  std::vector<Outline> commands;
};

Outline outline_of(const std::function<void(Command)>& define);

}  // namespace semcep::cli
