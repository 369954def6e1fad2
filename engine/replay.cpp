#include "engine/replay.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "engine/memory.h"
#include "engine/pace.h"
#include "engine/reasoning_stage.h"
#include "model/byte_reader.h"
#include "patterns/rules.h"

namespace semcep::engine {
namespace {

// The state of many statements does not fit the processor's cache, so each gets more events at a visit; and
// threads wait for each other after every round. The matches of a round are held to its end, so that needs
// memory to spare.
std::size_t round_scale(const Job& job, const RunOptions& options) {
  const std::size_t by_memory = options.max_memory.value_or(default_max_memory()) >> 27;
  const std::size_t wanted =
      std::max<std::size_t>(job.demand.statements.size() / 64, options.threads > 1 ? 2 : 1);
  return std::clamp<std::size_t>(std::min(wanted, by_memory), 1, 16);
}

// What rules write to a store is seen by others only in the next round.
bool shares_a_written_store(const Job& job) {
  std::size_t users = job.demand.statements.size();
  for (const planner::ReasonerDemand& wanted : job.demand.reasoners) {
    const auto& rules = job.program.reasoners[wanted.reasoner].rules;
    users += rules ? rules->contexts.size() : 1;
  }
  return users > 1 && !patterns::writers_of(job.program).empty();
}

// Without a cache, events with equal keys must not share their answers through a batch.
std::size_t batch_size(const Job& job, const RunOptions& options) {
  return options.no_cache || shares_a_written_store(job) ? 1 : options.batch_size * round_scale(job, options);
}

// The constants of the program and its plan are all that the table has before an input is opened.
Job& pinned(Job& job) {
  job.terms.pin_all();
  return job;
}

}  // namespace

Replay::Replay(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
               kb::Knowledge& knowledge, model::ResultSink& sink)
    : Replay(job, options, inputs, enrichment_options(job, options, inputs), knowledge, sink) {}

Replay::Replay(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
               enrichment::Options planning, kb::Knowledge& knowledge, model::ResultSink& sink,
               const Origin& origin)
    : job_(job),
      options_(options),
      knowledge_(knowledge),
      sink_(sink),
      progress_(options, inputs, sink),
      threads_(options.threads),
      enricher_(job.program, job.demand, std::move(planning), knowledge, job.terms),
      pipeline_(job.program, job.demand, job.emitted, enricher_, knowledge, job.terms, progress_.sink(),
                options.max_memory.value_or(default_max_memory()),
                {threads_, options.threads, options.batch_size}, options.stop),
      latency_(job, options),
      links_(job, options, inputs, knowledge, pipeline_, origin),
      sources_(pinned(job), options, inputs, reading_options(), origin, links_),
      merger_(job.program, batch_size(job, options)),
      sweeper_(job.terms, options.reclaim_after) {
  if (sources_.are_live() && options.speed > 0)
    throw model::UsageError("--speed paces a replay, and a live source has its own pace");
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    if (job.program.streams[stream].every) merger_.add_ticker(stream);
    auto source = sources_.take(stream);
    if (!source && origin.open_source) source = origin.open_source(stream, batch_size(job, options));
    if (source) merger_.add_source(stream, std::move(source));
  }
  if (!origin.checkpoint.parts.empty()) {
    merger_.restore(origin.checkpoint, job.terms);
    started_afresh_ = pipeline_.restore(origin.checkpoint, fingerprints());
  }
}

connectors::SourceOptions Replay::reading_options() {
  connectors::SourceOptions reading{.max_delay = options_.max_delay,
                                    .threads = threads_,
                                    .batch_size = batch_size(job_, options_),
                                    .notify = options_.notify,
                                    .before_waiting = [this] { flush(); },
                                    .stop = options_.stop};
  reading.chunk_size *= round_scale(job_, options_);
  reading.on_progress = [this](const connectors::Advance& advance) { progress_.advance(advance); };
  return reading;
}

const Fingerprints& Replay::fingerprints() {
  return fingerprints_ ? *fingerprints_ : fingerprints_.emplace(job_.program, job_.wordings);
}

std::optional<model::Time> Replay::next_time() {
  try {
    links_.follow_knowledge();
    const std::optional<model::Time> next = merger_.next_time();
    return next == model::kDawn && sources_.are_drained() ? std::nullopt : next;
  } catch (const model::Stopped&) {
    return std::nullopt;  // the user has ended the wait for input
  }
}

void Replay::run_round(model::Time until) {
  has_begun_ = true;
  merger_.take(pipeline_.round(), until);
  pipeline_.run_round();
  latency_.check(enricher_);
  if (observer_) observer_();
  progress_.replayed(pipeline_.events());
}

void Replay::run_rounds(double speed, bool heeds_stop) {
  Pace pace(speed);
  for (std::optional<model::Time> next; !(heeds_stop && is_stopped()) && (next = next_time());) {
    run_round(speed > 0 && *next != model::kDawn ? pace.wait_for(*next) : model::kForever);
    if (speed > 0 || sources_.are_live()) flush();
    reclaim_terms();
  }
}

void Replay::catch_up() {
  for (reclaim_terms(); !is_stopped() && next_time().value_or(model::kDawn) != model::kDawn; reclaim_terms())
    run_round(model::kForever);
}

void Replay::run() {
  try {
    read_inputs();
  } catch (const model::Stopped&) {
    // An observer has seen enough, or the user has ended the wait for an endpoint.
  }
  finish();
}

void Replay::read_inputs() {
  run_rounds(options_.speed, true);
  // Without a checkpoint, the events that have been received would be lost.
  if (sources_.are_live() && options_.checkpoint.empty()) {
    sources_.drain();
    run_rounds(0, false);
  }
}

void Replay::finish() {
  if (options_.close_windows && !is_stopped()) {
    merger_.extend_to(pipeline_.last_deadline());
    run_rounds(0, true);
  }
  if (!is_stopped()) pipeline_.end_input(options_.close_windows);
  pending_ = pipeline_.count_pending();
  flush();
  if (!options_.close_windows && !is_stopped() && options_.notify) tell_of_open_windows();
}

void Replay::tell_of_open_windows() {
  for (const planner::ReasonerDemand& wanted : job_.demand.reasoners) {
    const patterns::Reasoner& statement = job_.program.reasoners[wanted.reasoner];
    ReasoningStage& stage = stage_of(wanted.reasoner);
    if (!statement.query || stage.rows().front() > 0 || stage.pending().last_deadline <= clock()) continue;
    options_.notify(
        fmt::format("note: '{}' has had no row, and its windows are still open; --close-windows goes on "
                    "until they are empty",
                    statement.name));
  }
}

void Replay::save(Checkpoint& checkpoint) {
  sources_.save(checkpoint);
  merger_.save(checkpoint, job_.terms);
  pipeline_.save(checkpoint, fingerprints());
}

void Replay::flush() {
  sink_.flush();
  sources_.flush();
}

void Replay::reclaim_terms() {
  sweeper_.sweep_if_due([this](model::LiveTerms& live) {
    merger_.mark(live);
    pipeline_.mark(live);
  });
}

void Replay::count(RunStats& stats) {
  stats.events = pipeline_.events();
  stats.matches = std::reduce(pipeline_.matches().begin(), pipeline_.matches().end());
  stats.pending = pending_;
  stats.rejected = sources_.rejected();
  const kb::Traffic traffic = knowledge_.traffic();
  stats.kb_requests = traffic.requests;
  stats.kb_rows = traffic.rows;
  stats.kb_bytes = traffic.bytes;
  stats.matches_by_event.clear();
  for (std::size_t schema = 0; schema < job_.emitted.size(); ++schema) {
    stats.matches_by_event.emplace_back(job_.program.producers[job_.emitted[schema]].result.event,
                                        pipeline_.matches()[schema]);
  }
}

}  // namespace semcep::engine
