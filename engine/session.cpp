#include "engine/session.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include "engine/inputs.h"
#include "model/output_file.h"
#include "model/text.h"
#include "patterns/rules.h"

namespace semcep::engine {
namespace {

// So that a checkpoint of much state takes no more than its share of the time.
constexpr int kLeastPausePerCheckpoint = 15;
constexpr std::chrono::milliseconds kShortestPause(50);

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
        if (file != "-" && !connectors::is_url(file) && access(file.c_str(), R_OK) != 0) {
          const std::string cause = std::generic_category().message(errno);
          throw model::DataError("cannot read " + file.append(": ").append(cause));
        }
        files[stream].push_back(std::move(file));
      }
    }
  }
  return files;
}

}  // namespace

Session::Session(const RunOptions& options, Hooks hooks)
    : options_(options), hooks_(std::move(hooks)), job_(options) {
  const std::vector<std::vector<std::string>> inputs = readable_files(assign_inputs(job_, options.inputs));
  enrichment::Options planning = enrichment_options(job_, options, inputs);
  const auto open_folder = [&] {
    if (!options.checkpoint.empty()) folder_.emplace(options.checkpoint);
  };
  if (!hooks_.take_over) open_folder();
  kb::KnowledgeOptions asking = knowledge_options(job_, options);
  asking.before_waiting = [this] {
    if (sink_) sink_->flush();
  };
  knowledge_.emplace(job_.knowledge, job_.terms, std::move(asking));
  if (hooks_.take_over) {
    hooks_.take_over();
    open_folder();
  }
  open_sink();
  try {
    Origin origin{.published = hooks_.published};
    if (folder_) origin.checkpoint = resume_sink();
    if (hooks_.resume) hooks_.resume(origin.checkpoint);
    if (hooks_.open_transport) origin.open_transport = hooks_.open_transport;
    replay_.emplace(job_, options, inputs, std::move(planning), *knowledge_, *sink_, origin);
  } catch (...) {
    abandon_sink();
    throw;
  }
  if (is_resumed_ && options.notify) tell_of_resuming();
  replay_->after_each_round([this] { after_round(); });
}

void Session::open_sink() {
  connectors::SinkOptions sink = sink_options(job_, options_);
  sink.delivery = {.notify = options_.notify, .stop = options_.stop};
  if (folder_) sink.delivery.identity = folder_->identity();
  sink_ = hooks_.open_sink ? hooks_.open_sink(job_.schemas(), sink, job_.terms)
                           : connectors::open_sink(job_.schemas(), sink, job_.terms);
}

// A checkpoint is written before its transaction is committed, and counts only with it.
Checkpoint Session::resume_sink() {
  std::optional<Checkpoint> saved = folder_->read(
      [&](const Checkpoint& checkpoint) { return sink_->has_delivered(checkpoint.part("output")); },
      options_.notify);
  is_resumed_ = saved.has_value();
  Checkpoint checkpoint = std::move(saved).value_or(Checkpoint());
  sink_->resume(checkpoint.part("output"));
  return checkpoint;
}

void Session::tell_of_resuming() const {
  const model::Time clock = replay_->clock();
  std::string note = options_.checkpoint + ": note: resuming";
  if (clock != model::kDawn) note += " at " + model::format_time(clock);
  if (!started_afresh().empty()) {
    note += model::printable(
        fmt::format("; new or changed, and starting afresh: {}", fmt::join(started_afresh(), ", ")), 4000);
  }
  options_.notify(note);
}

void Session::run() {
  try {
    replay_->read_inputs();
    // Closed windows could not take what is added to the input later.
    if (folder_) take_checkpoint();
    checkpoint_due_ = Clock::time_point::max();
    replay_->finish();
    // What a connector or a store has had cannot be taken back, so there they stay closed, as does
    // the last point of rules.
    const bool has_rules =
        std::ranges::any_of(job_.program.reasoners, [](const auto& each) { return each.rules != nullptr; });
    if (folder_ && (options_.close_windows || has_rules) &&
        (connectors::is_url(options_.output) || !patterns::writers_of(job_.program).empty()))
      take_checkpoint();
    sink_->finish();
  } catch (const model::OutputClosed&) {
    // Whoever read the matches has seen enough.
  } catch (const model::Stopped&) {
    // The user did not wait for an endpoint or a destination. The round is unfinished, so no checkpoint is
    // taken.
    abandon_sink();
  } catch (...) {
    abandon_sink();
    throw;
  }
}

void Session::after_round() {
  if (hooks_.after_round) hooks_.after_round(*this);
  if (folder_ && Clock::now() >= checkpoint_due_) take_checkpoint();
}

void Session::take_checkpoint() {
  Checkpoint checkpoint;
  checkpoint.parts["output"] = sink_->save();
  if (hooks_.save) hooks_.save(checkpoint);
  const Clock::time_point started = Clock::now();
  replay_->save(checkpoint);
  const Clock::duration work = Clock::now() - started;
  if (folder_->write(checkpoint)) {
    sink_->commit();
    replay_->commit();
    if (hooks_.commit) hooks_.commit();
    ++checkpoints_;
  }
  const Clock::duration pause =
      options_.checkpoint_every
          ? std::chrono::nanoseconds(std::min(*options_.checkpoint_every, 365 * model::kDay))
          : std::max<Clock::duration>(std::chrono::seconds(1), kLeastPausePerCheckpoint * work);
  checkpoint_due_ = Clock::now() + pause;
  checkpoint_allowed_ =
      Clock::now() + std::max<Clock::duration>(kShortestPause, kLeastPausePerCheckpoint * work);
}

// After a failure, which is the one to report even if the output fails too.
void Session::abandon_sink() {
  try {
    sink_->abandon(replay_ && replay_->has_begun());
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace semcep::engine
