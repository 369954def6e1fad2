#include <memory>

#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/run_report.h"
#include "cli/signals.h"
#include "engine/run.h"
#include "model/diagnostic.h"
#include "model/output_file.h"

namespace semcep::cli {
namespace {

struct RunCall {
  RunArguments arguments;
  std::string stats;
};

void run(RunCall& call) {
  const engine::RunOptions& options = call.arguments.settle();
  if (options.checkpoint_every && options.checkpoint.empty())
    throw model::UsageError("--checkpoint-every needs --checkpoint DIR");
  refuse_overwriting(options,
                     {{"--output", options.output}, {"--rejects", options.rejects}, {"--stats", call.stats}});

  std::optional<model::OutputFile>
      stats_file;  // opened first, so that a wrong path does not cost a whole run
  if (!call.stats.empty()) stats_file.emplace(call.stats);
  engine::RunStats stats;
  try {
    engine::run(options, stats);
  } catch (...) {
    if (stats_file) stats_file->write(stats_as_json(stats));
    throw;
  }
  if (stats_file) stats_file->write(stats_as_json(stats));
  options.notify(summary(stats, options, *options.stop));
  end_if_signalled();
}

}  // namespace

void add_run(Command root) {
  auto call = std::make_shared<RunCall>();
  engine::RunOptions& options = call->arguments.options;
  options.writes_stores = true;
  Command command = root.subcommand("run", "Detect the complex events of a program");
  add_run_arguments(command, call->arguments);
  add_plan_option(command, options);
  command.option(
      {"--output", "DEST", "A file or a connector's URL for the matches (default: standard output)"},
      options.output);
  command
      .option({"--format", "jsonl|csv|table|trig",
               "Default: by the file's name, table on a terminal, else jsonl"},
              options.format)
      .one_of({"jsonl", "csv", "table", "trig"});
  command.option({"--rejects", "FILE", "Keep bad and late events, with the reason"}, options.rejects);
  command.flag("--close-windows", options.close_windows, "At the end of input, report the pending matches");
  command.option({"--speed", "X", "Replay at X times real time (default: at once)"}, options.speed);
  command.option({"--checkpoint", "DIR", "Keep the state there, and resume from it"}, options.checkpoint);
  add_live_options(command, options);
  command.option({"--stats", "FILE", "Write the figures of the run as JSON"}, call->stats);
  command.examples(
      "  semcep run rally.cep --input ticks.csv --kb companies.ttl\n"
      "  semcep run news.cep --input ticks=ticks.csv.gz --input news=news.jsonl --output matches.csv\n"
      "  tail -f ticks.jsonl | semcep run rally.cep --input - --max-delay 2s --on-error skip\n"
      "  semcep run rally.cep --input kafka://localhost:9092/ticks --output matches.jsonl --checkpoint "
      "state");
  command.action([call] { run(*call); });
}

}  // namespace semcep::cli
