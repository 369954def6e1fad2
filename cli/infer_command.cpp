#include <memory>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "engine/infer.h"

namespace semcep::cli {

void add_infer(Command root) {
  struct Call {
    std::string file;
    std::string name;
  };
  auto call = std::make_shared<Call>();
  Command command = root.subcommand("infer", "Print the STREAM declaration that reads a file");
  command
      .option({"FILE", " ", "Events in CSV, JSON or RDF; a pattern in quotes; or - for standard input"},
              call->file)
      .required();
  command.option({"--name", "NAME", "Of the stream (default: after the file)"}, call->name);
  command.examples(
      "  semcep infer prices.csv\n"
      "  semcep infer 'ticks/*.jsonl.gz' --name ticks > ticks.cep");
  command.action([call] {
    const engine::InferredStream inferred = engine::infer(call->file, call->name);
    print(inferred.program);
    for (const std::string& warning : inferred.warnings) tell("warning: " + warning);
  });
}

}  // namespace semcep::cli
