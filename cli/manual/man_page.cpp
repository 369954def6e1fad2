#include <sstream>

#include <fmt/format.h>

#include "cli/manual/manual.h"

namespace semcep::cli {
namespace {

constexpr std::string_view kEnding = R"(.SH VALUES
.TP
.I DURATION
500ms, 30s, 2m, 1h, 1d or PT5M
.TP
.I N
500, 10k, 2.5M or 1G, in powers of 1,000
.TP
.I SIZE
4096, 512MB, 1.5G or 64KiB: bytes, in powers of 1,024
.SH SEE ALSO
The manual and the examples, in
.I share/doc/semcep/
of the installation.
Start with
.IR README.md .
)";

// Left as they are, dashes and quotes would be typeset, and could then not be copied into a shell.
std::string escaped(std::string_view text) {
  std::string roff = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': roff += "\\e"; break;
      case '-': roff += "\\-"; break;
      case '\'': roff += "\\(aq"; break;
      case '"': roff += "\\(dq"; break;
      default: roff += letter;
    }
  }
  return roff;
}

std::string usage(const Outline& command) {
  std::string text = fmt::format("\\fB{}\\fR [\\fIOPTIONS\\fR]", escaped(command.full_name));
  if (!command.commands.empty()) text += " \\fICOMMAND\\fR";
  for (const Parameter& argument : command.arguments) {
    const std::string name = "\\fI" + escaped(argument.name) + "\\fR" + (argument.is_repeatable ? "..." : "");
    text += argument.is_required ? " " + name : " [" + name + "]";
  }
  return text + "\n";
}

std::string synopsis(const Outline& command) {
  if (command.commands.empty()) return usage(command) + ".br\n";
  std::string text;
  for (const Outline& each : command.commands) text += synopsis(each);
  return text;
}

std::string flag_entry(const Parameter& flag) {
  const std::string value = flag.value.empty() ? "" : " \\fI" + escaped(flag.value) + "\\fR";
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", escaped(flag.name), value, escaped(flag.description));
}

// Indented lines are commands, and the others are notes.
std::string examples(const Outline& command) {
  std::string calls;
  std::string notes;
  std::istringstream lines(command.examples);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ")) {
      calls += escaped(line.substr(2)) + "\n";
    } else if (!line.empty()) {
      notes += ".PP\n" + escaped(line) + "\n";
    }
  }
  return calls.empty() ? notes : ".PP\n.EX\n" + calls + ".EE\n" + notes;
}

std::string sections(const Outline& parent) {
  std::string text;
  for (const Outline& command : parent.commands) {
    text += fmt::format(".SS {}\n{}.PP\n{}.\n", escaped(command.full_name), usage(command),
                        escaped(command.description));
    for (const Parameter& argument : command.arguments)
      text += fmt::format(".TP\n\\fI{}\\fR\n{}\n", escaped(argument.name), escaped(argument.description));
    for (const Parameter& flag : command.flags) {
      if (flag.name != "--help") text += flag_entry(flag);
    }
    text += examples(command) + sections(command);
  }
  return text;
}

}  // namespace

std::string man_page(const Outline& program, std::string_view version) {
  // Neither hyphenated nor justified, so that flags stay whole.
  std::string text = fmt::format(".TH SEMCEP 1 \"\" \"semcep {}\"\n.nr HY 0\n.nh\n.ad l\n", version);
  text += ".SH NAME\nsemcep \\- semantic complex event processing\n";
  text += ".SH SYNOPSIS\n" + synopsis(program);
  text += ".SH DESCRIPTION\n" + escaped(program.description) + "\n" + examples(program);
  text += ".SH OPTIONS\n";
  for (const Parameter& flag : program.flags) text += flag_entry(flag);
  return text + ".SH COMMANDS\n" + sections(program) + std::string(kEnding);
}

}  // namespace semcep::cli
