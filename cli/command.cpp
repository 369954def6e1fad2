#include "cli/command.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <new>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "cli/outline.h"
#include "cli/quantity.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"
#include "model/output_file.h"
#include "model/text.h"

namespace semcep::cli {
namespace {

constexpr int kFailure = static_cast<int>(model::Error::Cause::kData);
constexpr std::string_view kExamples = "Examples:\n";
// Suggestions are kept in an option's type name, which help does not show: this mark goes before each.
constexpr char kSuggestion = '\t';

[[noreturn]] void refuse(const std::string& name, const std::string& text, const std::string& expected) {
  throw model::UsageError(fmt::format("{} cannot be '{}'", name, model::printable(text)), "give " + expected);
}

// An option whose one value `parse` turns into an optional.
template <typename Target, typename Parse>
Option add_parsed(CLI::App& app, const Command::Help& help, Target& target, Parse parse,
                  const std::string& expected) {
  const auto store = [&target, parse, expected, name = help.name](const std::string& text) {
    const auto value = parse(text);
    if (!value) refuse(name, text, expected);
    target = *value;
  };
  return Option(
      app.add_option_function<std::string>(help.name, store, help.description)->option_text(help.value));
}

// Each use of a repeatable flag takes one value, so that a positional argument may follow it.
Option repeatable(CLI::Option* option, const Command::Help& help) {
  return Option(option->option_text(help.value)->allow_extra_args(option->get_positional()));
}

const CLI::App& called_command(const CLI::App& app) {
  const auto called = app.get_subcommands();
  return called.empty() ? app : called_command(*called.front());
}

std::string full_name(const CLI::App& command) {
  const CLI::App* parent = command.get_parent();
  return (parent != nullptr ? full_name(*parent) + " " : "") + command.get_name();
}

std::vector<std::string> words_known_to(const CLI::App& command) {
  std::vector<std::string> words;
  for (const CLI::App* subcommand : command.get_subcommands({})) words.push_back(subcommand->get_name());
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
  }
  return words;
}

// CLI11 says `--input: 1 required TEXT missing` and `--format: At Most 1 required but received 2`.
std::string reworded(const CLI::ParseError& error) {
  std::string message = error.what();
  const std::string option = message.substr(0, message.find(':'));
  if (message.ends_with(" missing")) return option + " needs a value";
  if (message.find("At Most 1 ") != std::string::npos) return option + " may be given only once";
  return message;
}

// A word that was not understood is the likelier cause of whatever CLI11 complains of, so it goes first.
model::UsageError explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& command = called_command(app);
  const std::string name = full_name(command);
  const std::string see_help = fmt::format("see '{} --help'", name);
  const bool has_commands = !command.get_subcommands({}).empty();

  auto unknown = app.remaining(true);
  std::erase(unknown, "--");
  if (unknown.empty()) {
    return model::UsageError(has_commands ? fmt::format("'{}' needs a command", name) : reworded(error),
                             see_help);
  }
  const bool is_option = unknown.front().starts_with('-');
  const std::string word =
      unknown.front().substr(0, is_option ? unknown.front().find('=') : std::string::npos);
  const char* complaint = is_option ? "has no option" : has_commands ? "has no command" : "does not expect";
  if (std::error_code absent; !has_commands && std::filesystem::is_regular_file(word, absent)) {
    const char* hint = see_help.c_str();
    if (command.get_option_no_throw("--input") != nullptr) {
      hint = "a file of events follows --input; put a pattern in quotes: 'ticks/*.csv'";
    } else if (command.get_name() == "infer") {
      hint = "name several files with one pattern in quotes: 'ticks/*.csv'";
    }
    return model::UsageError(fmt::format("'{}' {} '{}'", name, complaint, model::printable(word)), hint);
  }
  const auto near = model::closest_name(word, words_known_to(command));
  return model::UsageError(fmt::format("'{}' {} '{}'", name, complaint, model::printable(word)),
                           near ? fmt::format("did you mean '{}'?", *near) : see_help);
}

void parse_and_run(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    model::OutputFile("-").write(text.str());
  } catch (const CLI::ParseError& error) {
    throw explain(app, error);
  }
}

int report(std::string_view message, int status) {
  tell(fmt::format("semcep: error: {}", message));
  end_if_signalled();
  return status;
}

// A closed one would lend its number to the next file that is opened, and messages would land in a store.
// The stand-in is open the wrong way round, so using it still fails.
void occupy_standard_files() {
  for (const int file : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(file, F_GETFD) < 0) open("/dev/null", file == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void set_up(CLI::App& app, const std::function<void(Command)>& define) {
  app.name("semcep")->description("Detects patterns in streams of events, in the light of a knowledge base.");
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", "semcep " SEMCEP_VERSION, "Show the version");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  define(Command(&app));
}

Parameter parameter_of(const CLI::Option& option) {
  Parameter parameter{.name = option.get_name(),
                      .value = std::string(model::trimmed(option.get_option_text())),
                      .description = option.get_description(),
                      .is_required = option.get_required(),
                      .is_repeatable = option.get_items_expected_max() > 1};
  std::istringstream words(option.get_type_name());
  words.ignore(std::numeric_limits<std::streamsize>::max(), kSuggestion);
  for (std::string word; std::getline(words, word, kSuggestion);) parameter.suggestions.push_back(word);
  return parameter;
}

Outline outline_of_command(const CLI::App& command) {
  Outline outline{
      .name = command.get_name(), .full_name = full_name(command), .description = command.get_description()};
  if (const std::string footer = command.get_footer(); footer.starts_with(kExamples))
    outline.examples = footer.substr(kExamples.size());
  for (const CLI::Option* option : command.get_options())
    (option->get_positional() ? outline.arguments : outline.flags).push_back(parameter_of(*option));
  for (const CLI::App* subcommand : command.get_subcommands({}))
    outline.commands.push_back(outline_of_command(*subcommand));
  return outline;
}

}  // namespace

Option Option::required() {
  option_->required();
  return *this;
}

Option Option::one_of(const std::vector<std::string>& choices) {
  option_->each([choices, name = option_->get_name()](const std::string& text) {
    if (std::ranges::find(choices, text) != choices.end()) return;
    refuse(name, text, fmt::format("one of {}", fmt::join(choices, ", ")));
  });
  return suggest(choices);
}

Option Option::suggest(const std::vector<std::string>& words) {
  std::string marked;
  for (const std::string& word : words) marked += kSuggestion + word;
  option_->type_name(marked);
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& description) {
  app_->require_subcommand(1);
  CLI::App* command = app_->add_subcommand(name, description);
  command->group("Commands")->footer("")->require_subcommand(0, 0);
  return Command(command);
}

void Command::examples(const std::string& text) { app_->footer(std::string(kExamples) + text); }

void Command::action(std::function<void()> run) { app_->callback(std::move(run)); }

void Command::ignore_arguments() { app_->allow_extras(); }

void Command::flag(const std::string& name, bool& target, const std::string& description) {
  app_->add_flag(name, target, description);
}

Option Command::option(const Help& help, std::string& target) {
  return Option(app_->add_option(help.name, target, help.description)->option_text(help.value));
}

Option Command::option(const Help& help, std::vector<std::string>& target) {
  return repeatable(app_->add_option(help.name, target, help.description), help);
}

Option Command::option(const Help& help, std::map<std::string, std::string>& target) {
  const auto store = [&target, name = help.name](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const auto equals = pair.find('=');
      if (equals == 0 || equals == std::string::npos) refuse(name, pair, "a name and a value, as limit=1.05");
      target[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
  };
  return repeatable(app_->add_option_function<std::vector<std::string>>(help.name, store, help.description),
                    help);
}

Option Command::option(const Help& help, double& target) {
  return add_parsed(*app_, help, target, parse_positive, "a number above zero");
}

Option Command::count(const Help& help, std::uint64_t& target, std::uint64_t least) {
  const auto parse = [least](std::string_view text) {
    const auto number = parse_count(text);
    return number >= least ? number : std::nullopt;
  };
  return add_parsed(*app_, help, target, parse, fmt::format("a whole number, {} or more", least));
}

Option Command::size(const Help& help, std::optional<std::size_t>& target) {
  return add_parsed(*app_, help, target, parse_size, "a size, such as 512MB or 2GB");
}

Option Command::duration(const Help& help, std::optional<model::Duration>& target) {
  const auto parse = [](std::string_view text) {
    const auto length = model::parse_duration(text);
    return length >= 0 ? length : std::nullopt;
  };
  return add_parsed(*app_, help, target, parse, "a duration, such as 0s, 500ms or 2m");
}

Outline outline_of(const std::function<void(Command)>& define) {
  CLI::App app;
  set_up(app, define);
  return outline_of_command(app);
}

int run_command_line(int argc, char** argv, const std::function<void(Command)>& define) {
  occupy_standard_files();
  ignore_signals_of_writing();
  try {
    CLI::App app;
    set_up(app, define);
    parse_and_run(app, argc, argv);
    return 0;
  } catch (const model::ProgramError& error) {
    tell(error.what());
    return error.exit_status();
  } catch (const model::Error& error) {
    return report(error.what(), error.exit_status());
  } catch (const model::Stopped&) {
    return report("interrupted", kFailure);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kFailure);
  } catch (const std::exception& error) {
    return report(error.what(), kFailure);
  }
}

}  // namespace semcep::cli
