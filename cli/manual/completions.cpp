#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "cli/manual/manual.h"

namespace semcep::cli {
namespace {

// What help calls a value tells whether it may be a path.
bool is_path(std::string_view value) {
  constexpr std::array kPaths = {"DEST", "DIR", "FILE", "FOLDER", "PLAN", "PROGRAM", "SOURCE", "STORE"};
  return std::ranges::any_of(kPaths, [&](const char* word) { return value.find(word) != std::string::npos; });
}

bool takes_paths(const Outline& command) {
  return std::ranges::any_of(command.arguments, [](const Parameter& each) { return is_path(each.name); });
}

void gather(const Outline& command, std::vector<const Outline*>& all) {
  all.push_back(&command);
  for (const Outline& each : command.commands) gather(each, all);
}

std::vector<const Outline*> all_commands(const Outline& program) {
  std::vector<const Outline*> all;
  gather(program, all);
  return all;
}

template <typename Named>
std::string names_of(const std::vector<Named>& things) {
  std::string names;
  for (const Named& each : things) names += (names.empty() ? "" : " ") + each.name;
  return names;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

// For bash and zsh.
std::string shell_word(std::string_view text) {
  std::string result = "'";
  for (const char letter : text) result += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return result + "'";
}

// The quoted full names of all but the program itself.
std::string quoted_commands(const Outline& program, std::string_view separator) {
  std::vector<std::string> names;
  for (const Outline* command : all_commands(program)) {
    if (command != &program) names.push_back(shell_word(command->full_name));
  }
  return fmt::format("{}", fmt::join(names, separator));
}

constexpr std::string_view kBash =
    R"(# Completion of semcep for bash. The build writes it from the program's definitions.
_semcep() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=semcep flags='' words='' paths='' i
  for ((i = 1; i < COMP_CWORD; i++)); do
    case "$command ${{COMP_WORDS[i]}}" in
      {commands}) command+=" ${{COMP_WORDS[i]}}" ;;
    esac
  done

  # Bash makes a word of each = in --format=csv and in --input ticks=FILE. Step back to the flag.
  i=$((COMP_CWORD - 1))
  [[ $word == = ]] && word='' i=$COMP_CWORD
  while [[ ${{COMP_WORDS[i]}} == = ]] && ((i > 1)); do
    i=$((i - 1))
    [[ ${{COMP_WORDS[i]}} == -* ]] || i=$((i - 1))
  done

  case "$command:${{COMP_WORDS[i]}}" in
{cases}  esac

  [[ $word == -* ]] && words=$flags paths=''
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if [[ $paths ]]; then
    compopt -o filenames -o default
    if ((${{#COMPREPLY[@]}})); then mapfile -t -O ${{#COMPREPLY[@]}} COMPREPLY < <(compgen -f -- "$word"); fi
  fi
}}
complete -F _semcep semcep
)";

std::string zsh_function(const Outline& command) {
  std::string name = "_" + command.full_name;
  std::ranges::replace(name, ' ', '_');
  return name;
}

// `:message:action`, as _arguments reads it.
std::string zsh_value(const Parameter& parameter, const std::string& value) {
  const std::string words = fmt::format("({})", fmt::join(parameter.suggestions, " "));
  std::string action = parameter.suggestions.empty() ? " " : words;
  if (is_path(value)) {
    action = value.find('=') != std::string::npos ? "{compset -P 1 '*='; _files}" : "_files";
    if (!parameter.suggestions.empty())
      action = "{_alternative 'words:word:" + words + "' files:file:_files}";
  }
  return ":" + with_backslashes(value, ":") + ":" + with_backslashes(action, ":");
}

std::string zsh_definition(const Outline& command) {
  std::vector<std::string> specifications;
  for (const Parameter& flag : command.flags) {
    const bool has_value = !flag.value.empty();
    specifications.push_back(shell_word(fmt::format(
        "{}{}{}[{}]{}", flag.is_repeatable ? "*" : "", flag.name, has_value ? "=" : "",
        with_backslashes(flag.description, "[]\\"), has_value ? zsh_value(flag, flag.value) : "")));
  }
  for (const Parameter& argument : command.arguments)
    specifications.push_back(
        shell_word((argument.is_repeatable ? "*" : "") + zsh_value(argument, argument.name)));

  std::string dispatch;
  if (!command.commands.empty()) {
    specifications.emplace_back("':command:->command' '*::argument:->argument'");
    std::string described;
    for (const Outline& each : command.commands)
      described += "    " + shell_word(each.name + ":" + each.description) + "\n";
    dispatch = fmt::format(R"(  local commands=(
{0}  )
  case $state in
    command) _describe command commands ;;
    argument) (( $+functions[{1}_$line[1]] )) && {1}_$line[1] ;;
  esac
)",
                           described, zsh_function(command));
  }
  return fmt::format(
      "{}() {{\n  local context state state_descr line\n  local -A opt_args\n  _arguments \\\n    {} && "
      "return\n{}}}\n\n",
      zsh_function(command), fmt::join(specifications, " \\\n    "), dispatch);
}

constexpr std::string_view kFish =
    R"(# Completion of semcep for fish. The build writes it from the program's definitions.
function __semcep_in
    set -l command semcep
    for word in (commandline -opc)[2..-1]
        if contains -- "$command $word" {commands}
            set command "$command $word"
        end
    end
    test "$command" = "$argv"
end

complete -c semcep -f
)";

std::string fish_description(std::string_view text) {
  return " -d '" + with_backslashes(text, "\\'") + "'\n";
}

}  // namespace

std::string bash_completion(const Outline& program) {
  std::string cases;
  for (const Outline* command : all_commands(program)) {
    for (const Parameter& flag : command->flags) {
      if (flag.value.empty()) continue;
      cases += fmt::format("    '{}:{}') words='{}'{} ;;\n", command->full_name, flag.name,
                           fmt::join(flag.suggestions, " "), is_path(flag.value) ? " paths=1" : "");
    }
    cases +=
        fmt::format("    '{}:'*) flags='{}' words='{}'{} ;;\n", command->full_name, names_of(command->flags),
                    names_of(command->commands), takes_paths(*command) ? " paths=1" : "");
  }
  return fmt::format(kBash, fmt::arg("commands", quoted_commands(program, " | ")), fmt::arg("cases", cases));
}

std::string zsh_completion(const Outline& program) {
  std::string text = "#compdef semcep\n# The build writes this file from the program's definitions.\n\n";
  for (const Outline* command : all_commands(program)) text += zsh_definition(*command);
  return text + "_semcep \"$@\"\n";
}

std::string fish_completion(const Outline& program) {
  std::string text = fmt::format(kFish, fmt::arg("commands", quoted_commands(program, " ")));
  for (const Outline* command : all_commands(program)) {
    const std::string start = fmt::format("complete -c semcep -n '__semcep_in {}'", command->full_name);
    if (takes_paths(*command)) text += start + " -F\n";
    for (const Outline& each : command->commands)
      text += start + " -a " + each.name + fish_description(each.description);
    for (const Parameter& flag : command->flags) {
      text += start + " -l " + flag.name.substr(2);
      if (!flag.value.empty()) text += is_path(flag.value) ? " -rF" : " -x";
      if (!flag.suggestions.empty()) text += fmt::format(" -a '{}'", fmt::join(flag.suggestions, " "));
      text += fish_description(flag.description);
    }
  }
  return text;
}

}  // namespace semcep::cli
