#include "engine/embed/pushed_run.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/byte_reader.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

Origin origin_of(const Job& job, const std::vector<std::size_t>& streams, const Checkpoint& saved,
                 std::vector<Inbox*>& inboxes) {
  const auto open = [&](std::size_t stream, std::size_t batch_size) -> std::unique_ptr<Inbox> {
    if (std::ranges::count(streams, stream) == 0) return nullptr;
    const model::Schema& schema = job.program.streams[stream].schema;
    auto inbox = std::make_unique<Inbox>(schema.attributes.size(), batch_size);
    inbox->release(model::kDawn, Merger::clock_in(saved, schema.name));
    inboxes[stream] = inbox.get();
    return inbox;
  };
  return {.checkpoint = saved, .open_source = open};
}

}  // namespace

PushedRun::PushedRun(Job& job, const RunOptions& options, const std::vector<std::size_t>& streams,
                     model::ResultSink& sink, const Checkpoint& saved)
    : options_(options),
      knowledge_(job.knowledge, job.terms, knowledge_options(job, options)),
      inboxes_(job.program.streams.size()),
      replay_(job, options, std::vector<std::vector<std::string>>(inboxes_.size()),
              open_ended_planning(job, options), knowledge_, sink, origin_of(job, streams, saved, inboxes_)) {
  if (replay_.started_afresh().empty() || !options.notify) return;
  options.notify(model::printable(
      fmt::format("note: new or changed, and starting afresh: {}", fmt::join(replay_.started_afresh(), ", ")),
      4000));
}

void PushedRun::detect() {
  replay_.catch_up();
  heed_stop();
}

void PushedRun::finish(model::Time newest) {
  for (Inbox* inbox : inboxes_) {
    if (inbox == nullptr) continue;
    inbox->release(model::kForever, newest);
    inbox->close();
  }
  replay_.read_inputs();
  replay_.finish();
  heed_stop();
}

void PushedRun::heed_stop() const {
  if (options_.stop != nullptr && *options_.stop) throw model::Stopped();
}

Checkpoint PushedRun::save() {
  Checkpoint checkpoint;
  replay_.save(checkpoint);
  return checkpoint;
}

RunStats PushedRun::stats() {
  RunStats stats;
  replay_.count(stats);
  return stats;
}

enrichment::Options open_ended_planning(const Job& job, const RunOptions& options) {
  const std::vector<std::vector<std::string>> pipes(job.program.streams.size(), {"-"});
  return enrichment_options(job, options, pipes);
}

}  // namespace semcep::engine
