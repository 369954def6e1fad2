#include <memory>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "engine/check.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::cli {
namespace {

struct CheckCall {
  engine::CheckOptions options;
  bool deny_warnings = false;
};

void check(const CheckCall& call) {
  const engine::CheckReport report = engine::check(call.options);
  const bool denied = call.deny_warnings && report.warnings > 0;
  const std::string text = fmt::format(
      "{}{}: {}, {}{}\n", report.diagnostics, call.options.program, model::counted(report.errors, "error"),
      model::counted(report.warnings, "warning"), denied ? ", which --deny-warnings refuses" : "");
  if (report.errors > 0 || denied) throw model::ProgramError(text);
  tell(text);
}

}  // namespace

void add_program_options(Command command, std::vector<std::string>& knowledge,
                         std::map<std::string, std::string>& params) {
  command.option({"--kb", "[NAME=]SOURCE", "An RDF dump or a store, instead of KNOWLEDGE; repeatable"},
                 knowledge);
  command.option({"--param", "NAME=VALUE", "Set a PARAM of the program; repeatable"}, params);
}

void add_check(Command root) {
  auto call = std::make_shared<CheckCall>();
  Command command = root.subcommand("check", "Report the errors and warnings of a program");
  command.option({"PROGRAM", " ", "A .cep file, or one query"}, call->options.program).required();
  add_program_options(command, call->options.knowledge, call->options.params);
  command.flag("--deny-warnings", call->deny_warnings, "Fail on a warning too");
  command.examples("  semcep check rally.cep --deny-warnings");
  command.action([call] { check(*call); });
}

}  // namespace semcep::cli
