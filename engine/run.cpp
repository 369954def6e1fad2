#include "engine/run.h"

#include <chrono>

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
  const std::vector<std::vector<std::string>> inputs = assign_inputs(job, options.inputs);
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
