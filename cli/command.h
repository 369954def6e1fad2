#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/time.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace semcep::cli {

// These two are handles into CLI11, whose header is slow to compile and so stays in command.cpp.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option required();
  Option one_of(const std::vector<std::string>& choices);
  Option suggest(const std::vector<std::string>& words);  // for completion; other values are allowed

 private:
  CLI::Option* option_;
};

// A `name` is `--flag` or, without dashes, a positional argument. `value` is what help calls its argument.
// Targets must live until the action has run.
class Command {
 public:
  struct Help {
    std::string name;
    std::string value;
    std::string description;
  };

  explicit Command(CLI::App* app) : app_(app) {}

  Command subcommand(const std::string& name, const std::string& description);
  void examples(const std::string& text);
  void action(std::function<void()> run);
  void ignore_arguments();

  void flag(const std::string& name, bool& target, const std::string& description);
  Option option(const Help& help, std::string& target);
  Option option(const Help& help, std::vector<std::string>& target);               // repeatable
  Option option(const Help& help, std::map<std::string, std::string>& target);     // repeatable `name=value`
  Option option(const Help& help, double& target);                                 // positive
  Option count(const Help& help, std::uint64_t& target, std::uint64_t least = 0);  // `500`, `10k`, `1M`
  Option size(const Help& help, std::optional<std::size_t>& target);               // `512MB`, `2G`
  Option duration(const Help& help, std::optional<model::Duration>& target);

 private:
  CLI::App* app_;
};

// Lets `define` add the commands, runs the one that is called, reports any failure and returns the exit
// status.
int run_command_line(int argc, char** argv, const std::function<void(Command)>& define);

}  // namespace semcep::cli
