#include "cli/run_arguments.h"

#include <algorithm>
#include <filesystem>
#include <memory>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "engine/files_read.h"
#include "engine/named_source.h"
#include "model/diagnostic.h"

namespace semcep::cli {
namespace {

constexpr std::uint64_t kMostThreads = 1024;

bool is_same_file(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  if (left.empty() || left == "-" || right.empty() || right == "-") return false;
  std::error_code unknown;
  if (fs::exists(left, unknown))
    return fs::is_regular_file(left, unknown) && fs::equivalent(left, right, unknown);
  return fs::absolute(left).lexically_normal() == fs::absolute(right).lexically_normal();
}

// Whoever types the events, or reads the matches from a pipe, is likely to write on the same terminal.
bool has_terminal_to_itself(const engine::RunOptions& options) {
  const auto is_typed = [](const std::string& input) {
    return engine::split_name(input).location == "-" && isatty(STDIN_FILENO) != 0;
  };
  struct stat output {};
  const bool into_pipe = (options.output.empty() || options.output == "-") &&
                         fstat(STDOUT_FILENO, &output) == 0 &&
                         (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode));
  return can_show_progress() && !into_pipe && std::ranges::none_of(options.inputs, is_typed);
}

}  // namespace

const engine::RunOptions& RunArguments::settle() {
  options.skip_rejects = on_error == "skip";
  options.skip_live_rejects = on_error != "stop";
  options.threads = std::min(threads, kMostThreads);
  options.notify = tell;
  if (has_terminal_to_itself(options)) {
    options.on_progress =
        [line = std::make_shared<ProgressLine>()](const std::optional<engine::RunProgress>& now) {
          now ? line->show(*now) : ProgressLine::hide();
        };
  }
  options.stop = &stop_on_signals();
  return options;
}

void add_run_arguments(Command command, RunArguments& arguments) {
  engine::RunOptions& options = arguments.options;
  command.option({"PROGRAM", " ", "A .cep file, or one query"}, options.program).required();
  command.option({"--input", "[STREAM=]SOURCE",
                  arguments.rereads_input
                      ? "A CSV, JSON or RDF file, not a pipe; repeatable"
                      : "A CSV, JSON or RDF file, - for standard input, or a connector's URL; repeatable"},
                 options.inputs);
  add_program_options(command, options.knowledge, options.params);
  if (arguments.offers_emit)
    command.option({"--emit", "NAME", "Report this complex event; repeatable (default: all)"}, options.emit);
  command.duration(
      {"--max-delay", "DURATION", "How far out of order events may come (default: sort files; 1s live)"},
      options.max_delay);
  command
      .option({"--on-error", "stop|skip", "What a bad or late event does (default: stop; skip live)"},
              arguments.on_error)
      .one_of({"stop", "skip"});
  command.count({"--threads", "N", "Threads to use (default: 1)"}, arguments.threads, 1);
  command.size({"--max-memory", "SIZE", "Stop if partial matches need more, such as 2GB"},
               options.max_memory);
  command.flag("--no-cache", options.no_cache, "Ask the knowledge anew for each event, one event at a time");
  command.duration({"--max-latency", "DURATION", "How long a plan may keep an event waiting for knowledge"},
                   options.max_latency);
  command
      .option({"--kb-on-error", "stop|wait|stale", "What a failing endpoint does (default: stop; wait live)"},
              options.kb_on_error)
      .one_of({"stop", "wait", "stale"});
}

void add_live_options(Command command, engine::RunOptions& options) {
  command.duration({"--checkpoint-every", "DURATION", "The pause between checkpoints (default: 1s)"},
                   options.checkpoint_every);
  command.duration({"--idle", "DURATION", "Silence after which a live source's time moves on (default: 1s)"},
                   options.idle);
  command.duration(
      {"--max-ahead", "DURATION", "How far a live event may be ahead of the wall clock (default: 1h)"},
      options.max_ahead);
}

std::vector<std::string> plan_strategies() { return {"auto", "single", "two-step", "multi"}; }

void add_plan_option(Command command, engine::RunOptions& options) {
  command
      .option({"--plan", "PLAN", "auto (the default), single, two-step, multi, or a plan file"}, options.plan)
      .suggest(plan_strategies());
}

void refuse_overwriting(const engine::RunOptions& options,
                        const std::vector<std::pair<std::string, std::string>>& outputs) {
  std::vector<std::pair<std::string, std::string>> used;
  const auto exists = [](const auto& output) {
    std::error_code unknown;
    return std::filesystem::is_regular_file(output.second, unknown);
  };
  if (std::ranges::any_of(outputs, exists)) {
    for (std::string& file : engine::files_read_by(options))
      used.emplace_back("read by this run", std::move(file));
  }
  for (const auto& [flag, path] : outputs) {
    for (const auto& [user, other] : used) {
      if (!is_same_file(path, other)) continue;
      throw model::UsageError(fmt::format("{} would overwrite {}, which is also {}", flag, path, user),
                              "name another file");
    }
    used.emplace_back(flag, path);
  }
}

}  // namespace semcep::cli
