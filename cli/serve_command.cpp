#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "engine/federation/wire.h"
#include "engine/text_file.h"
#include "model/diagnostic.h"
#include "model/text.h"
#include "server/server.h"

namespace semcep::cli {
namespace {

constexpr std::uint64_t kMostThreads = 1024;

struct ServeCall {
  server::ServerOptions options;
  std::string state;
  std::string token_file;
  std::uint64_t threads = 1;
  std::optional<std::size_t> max_body;
  std::optional<std::size_t> max_queue;
  std::optional<std::size_t> history;
  std::optional<std::size_t> retain;
};

// Never an argument, which other users can read.
std::string token_of(const ServeCall& call) {
  if (call.token_file.empty()) {
    const char* const token = std::getenv("SEMCEP_TOKEN");
    return token == nullptr ? "" : token;
  }
  std::string token(model::trimmed(engine::read_text_file(call.token_file, "a token")));
  if (token.empty()) throw model::UsageError("--token-file: " + call.token_file + " is empty");
  return token;
}

void serve(ServeCall& call) {
  server::ServerOptions& options = call.options;
  engine::service::ServiceOptions& service = options.service;
  if (service.programs.empty() && !service.run.params.empty())
    throw model::UsageError("--param is for a PROGRAM on the command line",
                            "one that is deployed brings its own");
  options.token = token_of(call);
  options.max_body = call.max_body.value_or(options.max_body);
  options.demo_keeps_state = !call.state.empty();
  if (!call.state.empty()) service.state = call.state;
  service.queue_size = call.max_queue.value_or(service.queue_size);
  service.history_size = call.history.value_or(service.history_size);
  service.retained_size = call.retain.value_or(service.retained_size);
  service.run.threads = std::min(call.threads, kMostThreads);
  service.run.notify = [telling = std::make_shared<std::mutex>()](const std::string& message) {
    const std::lock_guard lock(*telling);
    tell(message);
  };
  server::serve(options, stop_on_signals());
}

}  // namespace

void add_serve(Command root) {
  auto call = std::make_shared<ServeCall>();
  engine::service::ServiceOptions& service = call->options.service;
  engine::RunOptions& run = service.run;
  Command command = root.subcommand("serve", "Run programs as a service, with a page to watch them on");
  command.option({"PROGRAM", " ", ".cep files to run; others can be deployed over HTTP"}, service.programs);
  command.flag("--demo", call->options.is_demo, "Run a generated market, and a program on it");
  command.option({"--listen", "[HOST:]PORT", "Default: 127.0.0.1:7370; beyond loopback it needs a token"},
                 call->options.listen);
  command.option({"--token-file", "FILE", "The token that clients must send (default: $SEMCEP_TOKEN)"},
                 call->token_file);
  command.option({"--state", "DIR", "Keeps programs, checkpoints and posts (default: semcep-state)"},
                 call->state);
  add_program_options(command, run.knowledge, run.params);
  command.option(
      {"--resource", "[NAME=]SOURCE", "A file or endpoint that deployed programs may name; repeatable"},
      service.resources);
  command.option({"--input", "STREAM=URL", "Feeds that stream in every program; repeatable"}, service.inputs);
  command.option({"--output", "[NAME=]URL", "Gets all matches, or with a name those of who asks; repeatable"},
                 service.outputs);
  command.duration({"--max-delay", "DURATION", "How far out of order events may come (default: 1s)"},
                   run.max_delay);
  add_live_options(command, run);
  command
      .option({"--kb-on-error", "stop|wait|stale", "What a failing endpoint does (default: wait)"},
              run.kb_on_error)
      .one_of({"stop", "wait", "stale"});
  command.flag("--writable-stores", run.writes_stores, "Let the rules of deployed programs change stores");
  command.count({"--threads", "N", "Threads for each program (default: 1)"}, call->threads, 1);
  command.size({"--max-memory", "SIZE", "A program fails if its partial matches need more"}, run.max_memory);
  command.size({"--max-body", "SIZE", "The most that one post may hold (default: 8MB)"}, call->max_body);
  command.size({"--max-queue", "SIZE", "Posts that may wait, for each program and stream (default: 16MB)"},
               call->max_queue);
  command.size({"--history", "SIZE", "Recent events, and matches, that a program keeps (default: 16MB)"},
               call->history);
  command.option({"--publish", "STREAM", "Lets other nodes read that stream of a PROGRAM; repeatable"},
                 service.published);
  command.size({"--retain", "SIZE", "Of each published stream, for readers that lag (default: 256MB)"},
               call->retain);
  command
      .option({"--accept-push", "none|filters|statements", "What it runs for them (default: statements)"},
              service.accept_push)
      .one_of(engine::federation::push_level_names());
  command.examples(
      "  semcep serve --demo\n"
      "  semcep serve rally.cep --kb companies.store\n"
      "  semcep serve ticks.cep --publish ticks\n"
      "  semcep serve --listen 0.0.0.0:7370 --token-file token --input ticks=kafka://localhost:9092/ticks");
  command.action([call] { serve(*call); });
}

}  // namespace semcep::cli
