#include "engine/replay.h"

#include <algorithm>
#include <numeric>

#include "engine/memory.h"
#include "engine/pace.h"
#include "model/byte_reader.h"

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

// In a larger batch, events with equal keys would share their answers.
std::size_t batch_size(const Job& job, const RunOptions& options) {
  return options.no_cache ? 1 : options.batch_size * round_scale(job, options);
}

}  // namespace

Replay::Replay(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
               kb::Knowledge& knowledge, model::ResultSink& sink)
    : Replay(job, options, inputs, enrichment_options(job, options, inputs), knowledge, sink) {}

Replay::Replay(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
               enrichment::Options planning, kb::Knowledge& knowledge, model::ResultSink& sink)
    : job_(job),
      options_(options),
      knowledge_(knowledge),
      sink_(sink),
      progress_(options, inputs, sink),
      threads_(options.threads),
      enricher_(job.program, job.demand, std::move(planning), knowledge, job.terms),
      pipeline_(job.program, job.demand, job.emitted, enricher_, job.terms, progress_.sink(),
                options.max_memory.value_or(default_max_memory()),
                {threads_, options.threads, options.batch_size}),
      latency_(job, options),
      merger_(job.program, batch_size(job, options)) {
  job.terms.pin_all();
  live_terms_memory_ = job.terms.memory();
  if (!options.rejects.empty()) reject_log_.emplace(options.rejects);
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    if (job.program.streams[stream].every) merger_.add_ticker(stream);
    if (!inputs[stream].empty()) open(stream, inputs[stream]);
  }
}

void Replay::open(std::size_t stream, const std::vector<std::string>& locations) {
  connectors::SourceOptions options{.locations = locations,
                                    .max_delay = options_.max_delay,
                                    .skip_rejects = options_.skip_rejects,
                                    .threads = threads_,
                                    .batch_size = batch_size(job_, options_),
                                    .notify = options_.notify,
                                    .before_waiting = [this] { flush(); },
                                    .stop = options_.stop};
  options.chunk_size *= round_scale(job_, options_);
  options.on_reject = [this](const model::Reject& reject) {
    ++rejected_;
    if (reject_log_) reject_log_->write(reject);
  };
  options.on_progress = [this](const connectors::Advance& advance) { progress_.advance(advance); };
  const patterns::Stream& declared = job_.program.streams[stream];
  merger_.add_source(
      stream, declared.rdf
                  ? connectors::open_rdf_source(declared.schema, declared.rdf->stream_iri,
                                                declared.rdf->time_property, std::move(options), job_.terms)
                  : connectors::open_source(declared.schema, std::move(options), job_.terms));
}

void Replay::run_rounds(double speed) {
  Pace pace(speed);
  for (std::optional<model::Time> next; !is_stopped() && (next = merger_.next_time());) {
    merger_.take(pipeline_.round(), speed > 0 ? pace.wait_for(*next) : model::kForever);
    pipeline_.run_round();
    latency_.check(enricher_);
    if (observer_) observer_();
    progress_.replayed(pipeline_.events());
    if (speed > 0) flush();
    reclaim_terms();
  }
}

void Replay::run() {
  try {
    run_rounds(options_.speed);
  } catch (const model::Stopped&) {
    // The user has ended the wait for input; what is pending still counts.
  }
  if (options_.close_windows && !is_stopped()) {
    merger_.extend_to(pipeline_.last_deadline());
    run_rounds(0);
    pipeline_.close_windows();
  }
  pending_ = pipeline_.count_pending();
  flush();
}

void Replay::flush() {
  sink_.flush();
  if (reject_log_) reject_log_->flush();
}

// Marking costs as much as there are live terms, so it waits for a share of that to be added.
void Replay::reclaim_terms() {
  if (job_.terms.memory() < live_terms_memory_ + std::max(options_.reclaim_after, live_terms_memory_ / 4))
    return;
  model::LiveTerms live;
  merger_.mark(live);
  pipeline_.mark(live);
  job_.terms.reclaim(live);
  live_terms_memory_ = job_.terms.memory();
}

void Replay::count(RunStats& stats) {
  stats.events = pipeline_.events();
  stats.matches = std::reduce(pipeline_.matches().begin(), pipeline_.matches().end());
  stats.pending = pending_;
  stats.rejected = rejected_;
  const kb::Traffic traffic = knowledge_.traffic();
  stats.kb_requests = traffic.requests;
  stats.kb_rows = traffic.rows;
  stats.kb_bytes = traffic.bytes;
  stats.matches_by_event.clear();
  for (std::size_t schema = 0; schema < job_.emitted.size(); ++schema) {
    stats.matches_by_event.emplace_back(job_.program.complex_events[job_.emitted[schema]].name,
                                        pipeline_.matches()[schema]);
  }
}

}  // namespace semcep::engine
