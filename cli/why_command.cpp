#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "engine/why/why.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::cli {
namespace {

namespace why = engine::why;

struct WhyCall {
  RunArguments arguments;
  std::string at;
  std::uint64_t line = 0;
  std::string stream;
  std::string format = "text";
};

why::Choice choice_of(const WhyCall& call) {
  if (!call.at.empty() && call.line > 0)
    throw model::UsageError("--at and --line each name an event; give only one");
  if (call.line > 0) return {.stream = call.stream, .line = call.line};
  if (call.at.empty()) {
    if (!call.stream.empty())
      throw model::UsageError("--stream names no event by itself", "add --at TIME or --line N");
    return {};
  }
  std::string text = call.at;
  std::ranges::replace(text, ' ', 'T');
  const std::optional<model::Time> time = model::parse_date_time(text);
  if (!time) {
    throw model::UsageError(fmt::format("--at: '{}' is not a time", model::printable(call.at)),
                            "write it as matches do, such as 2014-05-27T09:30:12.25Z");
  }
  return {call.stream, time};
}

void run(WhyCall& call) {
  const why::Choice choice = choice_of(call);
  try {
    const why::Report report = why::explain_matches(call.arguments.settle(), choice);
    print(call.format == "json" ? why::as_json(report) : why::as_text(report));
  } catch (const model::Stopped&) {
    throw model::DataError("interrupted before everything was counted");
  }
}

}  // namespace

void add_why(Command root) {
  auto call = std::make_shared<WhyCall>();
  Command command = root.subcommand("why", "Show where events fall away, or trace one of them");
  call->arguments.rereads_input = true;
  add_run_arguments(command, call->arguments);
  command.flag("--close-windows", call->arguments.options.close_windows,
               "At the end of input, count the pending matches");
  command.option({"--at", "TIME", "Trace the first event of this time"}, call->at);
  command.count({"--line", "N", "Trace the event on this line of its input"}, call->line, 1);
  command.option({"--stream", "NAME", "The stream of the traced event, where there are several"},
                 call->stream);
  command.option({"--format", "text|json", "Default: text"}, call->format).one_of({"text", "json"});
  command.examples(
      "  semcep why rally.cep --input ticks.csv --kb companies.ttl\n"
      "  semcep why rally.cep --input ticks.csv --line 42\n"
      "  semcep why news.cep --input ticks=ticks.csv --input news=news.jsonl --stream news --at "
      "2014-05-27T09:30:00Z");
  command.action([call] { run(*call); });
}

}  // namespace semcep::cli
