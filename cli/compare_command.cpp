#include <memory>

#include <unistd.h>

#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "engine/compare/report.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"
#include "model/output_file.h"

namespace semcep::cli {
namespace {

namespace compare = engine::compare;

struct CompareCall {
  RunArguments arguments;
  std::vector<std::string> plans;
  std::string format = "table";
  std::string report;
  bool sweep = false;
};

compare::Comparison measure(const CompareCall& call) {
  compare::CompareOptions options{call.arguments.options, call.plans, call.sweep || !call.report.empty()};
  if (isatty(STDERR_FILENO) != 0)
    options.on_trial = [&](const std::string& what) { options.run.notify("running " + what); };
  try {
    return compare::compare_plans(options);
  } catch (const model::Stopped&) {
    throw model::DataError("interrupted before every plan had run");
  }
}

void run(CompareCall& call) {
  engine::RunOptions options = call.arguments.settle();
  refuse_overwriting(options, {{"--report", call.report}});
  for (const std::string& plan : call.plans) {
    options.plan = plan;
    refuse_overwriting(options, {{"--report", call.report}});
  }

  std::optional<model::OutputFile> page;  // opened first, so that a wrong path does not cost all the runs
  if (!call.report.empty()) page.emplace(call.report);
  compare::Comparison comparison = measure(call);
  if (page) page->write(compare::as_html(comparison));
  if (call.report == "-") return;
  if (!call.sweep) comparison.sweep.clear();
  print(call.format == "json" ? compare::as_json(comparison) : compare::as_text(comparison));
}

}  // namespace

void add_compare(Command root) {
  auto call = std::make_shared<CompareCall>();
  Command command = root.subcommand("compare", "Measure a program under several plans");
  call->arguments.rereads_input = true;
  add_run_arguments(command, call->arguments);
  command
      .option({"--plan", "PLAN", "A strategy or a plan file; repeatable (default: all four strategies)"},
              call->plans)
      .suggest(plan_strategies());
  command.flag("--close-windows", call->arguments.options.close_windows,
               "At the end of input, report the pending matches");
  command.flag("--sweep", call->sweep, "Also measure with each block cut down to 1, 2, ... subgraphs");
  command.option({"--format", "table|json", "Default: table"}, call->format).one_of({"table", "json"});
  command.option({"--report", "FILE.html", "Also write a page with the table and plots"}, call->report);
  command.examples(
      "  semcep compare star.cep --input ticks.csv --kb companies.ttl\n"
      "  semcep compare star.cep --input ticks.csv --no-cache --report plans.html\n"
      "  semcep compare star.cep --input ticks.csv --plan auto --plan mine.json --format json");
  command.action([call] { run(*call); });
}

}  // namespace semcep::cli
