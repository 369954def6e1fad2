#include "engine/run.h"

#include <cerrno>
#include <chrono>
#include <system_error>

#include <unistd.h>

#include "connectors/source.h"
#include "engine/inputs.h"
#include "engine/replay.h"
#include "model/byte_reader.h"
#include "model/output_file.h"

namespace semcep::engine {
namespace {

using connectors::OutputFormat;

std::optional<OutputFormat> format_named(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (name == "jsonl") return OutputFormat::kJsonLines;
  if (name == "csv") return OutputFormat::kCsv;
  if (name == "trig") return OutputFormat::kTrig;
  if (name == "table") return OutputFormat::kTable;
  throw model::UsageError("there is no output format '" + name + "'", "choose jsonl, csv, table or trig");
}

connectors::SinkOptions sink_options(const Job& job, const RunOptions& options) {
  connectors::SinkOptions sink{options.output, format_named(options.format)};
  const auto& prefixes = job.program.prologue.prefixes;
  if (const auto own = prefixes.find(""); own != prefixes.end()) sink.vocabulary = own->second;
  return sink;
}

// Before any output is opened, so that a mistyped input empties no file and no pattern finds the output.
std::vector<std::vector<std::string>> readable_files(const std::vector<std::vector<std::string>>& inputs) {
  std::vector<std::vector<std::string>> files(inputs.size());
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    for (const std::string& location : inputs[stream]) {
      for (std::string& file : connectors::files_of(location)) {
        if (file != "-" && access(file.c_str(), R_OK) != 0) {
          const std::string cause = std::generic_category().message(errno);
          throw model::DataError("cannot read " + file.append(": ").append(cause));
        }
        files[stream].push_back(std::move(file));
      }
    }
  }
  return files;
}

// After a failure, which is the one to report even if the output fails too.
void save_what_was_found(model::ResultSink& sink) {
  try {
    sink.finish();
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace

void run(const RunOptions& options, RunStats& stats) {
  const auto started = std::chrono::steady_clock::now();
  Job job(options);
  const std::vector<std::vector<std::string>> inputs = readable_files(assign_inputs(job, options.inputs));
  const enrichment::Options planning = enrichment_options(job, options, inputs);
  std::unique_ptr<model::ResultSink> sink;
  kb::KnowledgeOptions asking = knowledge_options(job, options);
  asking.before_waiting = [&] {
    if (sink) sink->flush();
  };
  kb::Knowledge knowledge(job.knowledge, job.terms, std::move(asking));
  sink = connectors::open_sink(job.schemas(), sink_options(job, options), job.terms);
  std::optional<Replay> replay;

  const auto count = [&] {
    if (replay) replay->count(stats);
    stats.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
  try {
    replay.emplace(job, options, inputs, planning, knowledge, *sink).run();
    sink->finish();
  } catch (const model::OutputClosed&) {
    // Whoever read the matches has seen enough.
  } catch (const model::Stopped&) {
    // The user did not wait for the inputs to be put in order, or for an endpoint.
    if (replay) save_what_was_found(*sink);
  } catch (...) {
    save_what_was_found(*sink);
    count();
    throw;
  }
  count();
}

}  // namespace semcep::engine
