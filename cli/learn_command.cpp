#include <memory>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "engine/learn.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::cli {
namespace {

struct LearnCall {
  RunArguments arguments;
  engine::LearnOptions options;
};

std::string summary(const engine::Learnt& learnt, bool was_interrupted) {
  std::string outcome = fmt::format("the loss went from {} to {} in {}", learnt.first_loss, learnt.loss,
                                    model::counted(learnt.runs, "run"));
  if (learnt.has_settled) return outcome;
  return was_interrupted ? "interrupted: " + outcome : outcome + "; a higher --max-runs may lower it";
}

void run(LearnCall& call) {
  call.options.run = call.arguments.settle();
  try {
    const engine::Learnt learnt = engine::learn(call.options);
    for (const auto& [name, value] : learnt.weights) print(fmt::format("PARAM {} = {}\n", name, value));
    tell(summary(learnt, *call.options.run.stop));
  } catch (const model::Stopped&) {
    tell("interrupted before the first run had ended");
  }
  end_if_signalled();
}

}  // namespace

void add_learn(Command root) {
  auto call = std::make_shared<LearnCall>();
  Command command = root.subcommand("learn", "Fit the weights of soft rules to labelled streams");
  call->arguments.rereads_input = true;
  call->arguments.offers_emit = false;
  add_run_arguments(command, call->arguments);
  command
      .option({"--loss", "NAME", "A shown atom, complex event or query whose rows are mistakes; repeatable"},
              call->options.losses)
      .required();
  command.count({"--max-runs", "N", "Stop after this many runs (default: 200)"}, call->options.max_runs, 1);
  command.flag("--close-windows", call->arguments.options.close_windows,
               "At the end of input, count the pending matches");
  command.examples(
      "  semcep learn mistakes.cep --input detection=boxes.csv --input label=truth.csv --loss mistake\n"
      "  semcep learn alarm.cep --input readings.csv --loss missed --loss false_alarm --param w_heat=0.2");
  command.action([call] { run(*call); });
}

}  // namespace semcep::cli
