// What a Pipeline puts into a checkpoint, and takes from one.
#include "engine/pipeline.h"
#include "enrichment/moving_aggregate.h"

namespace semcep::engine {

void Pipeline::save(Checkpoint& checkpoint, const Fingerprints& fingerprints) {
  for (std::size_t stream = 0; stream < program_.streams.size(); ++stream) {
    if (!program_.streams[stream].members.empty()) continue;
    model::StateWriter out(&terms_);
    out.integer(round_.events_before[stream]);
    out.text(fingerprints.of_stream(stream));
    for (const enrichment::MovingAggregate* moving : enricher_.moving_aggregates(stream)) moving->save(out);
    checkpoint.parts["stream " + program_.streams[stream].schema.name] = out.take();
  }
  for (const Statement& statement : statements_) {
    model::StateWriter out(&terms_);
    out.text(fingerprints.of_producer(statement.producers.front()));
    statement.stage->save(out);
    checkpoint.parts[part_of(statement.name, statement.replaced != nullptr)] = out.take();
  }
}

std::vector<std::string> Pipeline::restore(const Checkpoint& checkpoint, const Fingerprints& fingerprints) {
  std::vector<std::string> afresh;
  for (std::size_t stream = 0; stream < program_.streams.size(); ++stream) {
    const std::string& name = program_.streams[stream].schema.name;
    if (!restore_stream(stream, checkpoint.part("stream " + name), fingerprints.of_stream(stream)))
      afresh.push_back(name);
  }
  for (const Statement& statement : statements_) {
    model::StateReader in(checkpoint.part(part_of(statement.name, statement.replaced != nullptr)), &terms_);
    if (in.at_end() || in.text() != fingerprints.of_producer(statement.producers.front())) {
      afresh.push_back(statement.name);
      continue;
    }
    try {
      statement.stage->restore(in, Merger::clock_in(checkpoint));
    } catch (const model::OverBudget&) {
      fail_for_memory();
    }
  }
  return afresh;
}

// False if it has moving aggregates that start afresh.
bool Pipeline::restore_stream(std::size_t stream, std::string_view saved, const std::string& fingerprint) {
  const std::vector<enrichment::MovingAggregate*> aggregates = enricher_.moving_aggregates(stream);
  if (saved.empty()) return aggregates.empty();
  model::StateReader in(saved, &terms_);
  enricher_.set_events(stream, round_.events_before[stream] = in.integer());
  if (in.text() != fingerprint) return aggregates.empty();
  for (enrichment::MovingAggregate* moving : aggregates) moving->restore(in);
  return true;
}

}  // namespace semcep::engine
