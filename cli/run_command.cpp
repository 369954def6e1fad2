#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/run_report.h"
#include "engine/run.h"
#include "model/diagnostic.h"

namespace semcep::cli {
namespace {

constexpr std::uint64_t kMostThreads = 1024;

struct RunCall {
  engine::RunOptions options;
  std::string on_error = "stop";
  std::string stats;
  std::uint64_t threads = 1;
};

std::atomic<bool> stop_requested = false;

// The first signal asks the run to end; a second one has its usual effect.
void stop_on_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool is_same_file(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  if (left.empty() || left == "-" || right.empty() || right == "-") return false;
  std::error_code unknown;
  if (fs::exists(left, unknown))
    return fs::is_regular_file(left, unknown) && fs::equivalent(left, right, unknown);
  return fs::absolute(left).lexically_normal() == fs::absolute(right).lexically_normal();
}

// A slip such as `--input a.csv --output a.csv` would destroy the user's data.
void refuse_overwriting(const RunCall& call) {
  const engine::RunOptions& options = call.options;
  std::vector<std::pair<std::string, std::string>> used = {{"the program", options.program}};
  for (const auto& [flag, sources] : {std::pair("--input", &options.inputs), {"--kb", &options.knowledge}}) {
    for (const std::string& source : *sources) {
      used.emplace_back(flag, source);
      if (const auto equals = source.find('='); equals != std::string::npos) {
        used.emplace_back(flag, source.substr(equals + 1));
      }
    }
  }
  for (const auto& [flag, path] :
       {std::pair("--output", options.output), {"--rejects", options.rejects}, {"--stats", call.stats}}) {
    for (const auto& [user, other] : used) {
      if (!is_same_file(path, other)) continue;
      throw model::UsageError(fmt::format("{} would overwrite {}, which is also {}", flag, path, user),
                              "name another file");
    }
    used.emplace_back(flag, path);
  }
}

void tell(const std::string& message) {
  std::fputs((message.ends_with('\n') ? message : message + '\n').c_str(), stderr);
}

void run(RunCall& call) {
  refuse_overwriting(call);
  call.options.skip_rejects = call.on_error == "skip";
  call.options.threads = std::min(call.threads, kMostThreads);
  call.options.notify = tell;
  call.options.stop = &stop_requested;
  stop_on_signals();

  std::optional<OutputFile> stats_file;  // opened first, so that a wrong path does not cost a whole run
  if (!call.stats.empty()) stats_file.emplace(call.stats);
  engine::RunStats stats;
  try {
    engine::run(call.options, stats);
  } catch (...) {
    if (stats_file) stats_file->write(stats_as_json(stats));
    throw;
  }
  if (stats_file) stats_file->write(stats_as_json(stats));
  tell(summary(stats, call.options, stop_requested));
}

}  // namespace

void add_run(Command root) {
  auto call = std::make_shared<RunCall>();
  engine::RunOptions& options = call->options;
  Command command = root.subcommand("run", "Detect the complex events of a program");
  command.option({"PROGRAM", " ", "A .cep file"}, options.program).required();
  command.option({"--input", "[STREAM=]SOURCE", "A CSV or JSON file, or - for standard input; repeatable"},
                 options.inputs);
  add_program_options(command, options.knowledge, options.params);
  command.option({"--output", "FILE", "Where matches go (default: standard output)"}, options.output);
  command
      .option({"--format", "jsonl|csv|table", "Default: by the file's name, table on a terminal, else jsonl"},
              options.format)
      .one_of({"jsonl", "csv", "table"});
  command.option({"--emit", "NAME", "Report this complex event; repeatable (default: all)"}, options.emit);
  command.duration({"--max-delay", "DURATION", "How far out of order events may come (default: sort files)"},
                   options.max_delay);
  command.option({"--on-error", "stop|skip", "What a bad or late event does (default: stop)"}, call->on_error)
      .one_of({"stop", "skip"});
  command.option({"--rejects", "FILE", "Keep bad and late events, with the reason"}, options.rejects);
  command.flag("--close-windows", options.close_windows, "At the end of input, report the pending matches");
  command.option({"--speed", "X", "Replay at X times real time (default: at once)"}, options.speed);
  command.count({"--threads", "N", "Threads to use (default: 1)"}, call->threads, 1);
  command.size({"--max-memory", "SIZE", "Stop if partial matches need more, such as 2GB"},
               options.max_memory);
  command.option({"--stats", "FILE", "Write the figures of the run as JSON"}, call->stats);
  command.examples(
      "  semcep run rally.cep --input ticks.csv --kb companies.ttl\n"
      "  semcep run news.cep --input ticks=ticks.csv.gz --input news=news.jsonl --output matches.csv\n"
      "  tail -f ticks.jsonl | semcep run rally.cep --input - --max-delay 2s --on-error skip");
  command.action([call] { run(*call); });
}

}  // namespace semcep::cli
