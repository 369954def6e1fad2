#include <memory>

#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "engine/explain/explain.h"

namespace semcep::cli {
namespace {

using engine::explain::Format;

struct ExplainCall {
  RunArguments arguments;
  bool analyze = false;
  std::string format = "text";
};

void explain(ExplainCall& call) {
  const Format format = call.format == "json"  ? Format::kJson
                        : call.format == "dot" ? Format::kDot
                                               : Format::kText;
  print(engine::explain::explain(call.arguments.settle(), call.analyze, format));
  end_if_signalled();
}

}  // namespace

void add_explain(Command root) {
  auto call = std::make_shared<ExplainCall>();
  Command command = root.subcommand("explain", "Show how a program is planned and run");
  add_run_arguments(command, call->arguments);
  add_plan_option(command, call->arguments.options);
  command.flag("--analyze", call->analyze, "Run the whole input, and show measurements beside the estimates");
  command.flag("--close-windows", call->arguments.options.close_windows,
               "At the end of input, count the pending matches too");
  command.option({"--format", "text|json|dot", "Default: text. The JSON is also a plan file"}, call->format)
      .one_of({"text", "json", "dot"});
  command.examples(
      "  semcep explain rally.cep --kb companies.ttl\n"
      "  semcep explain rally.cep --kb companies.ttl --input ticks.csv --analyze\n"
      "  semcep explain rally.cep --kb companies.ttl --format json > plan.json\n"
      "  semcep explain rally.cep --kb companies.ttl --format dot | dot -Tsvg > plan.svg");
  command.action([call] { explain(*call); });
}

}  // namespace semcep::cli
