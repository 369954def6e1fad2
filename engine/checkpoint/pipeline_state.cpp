// What a Pipeline puts into a checkpoint, and takes from one.
#include "engine/checkpoint/saved_parts.h"
#include "engine/pipeline.h"

namespace semcep::engine {

std::string Pipeline::part_of(const std::string& statement, bool is_delegated) {
  return is_delegated ? "delegated " + statement : statement_part(statement);
}

void Pipeline::save(Checkpoint& checkpoint, const Fingerprints& fingerprints) {
  for (std::size_t stream = 0; stream < program_.streams.size(); ++stream) {
    if (!program_.streams[stream].members.empty()) continue;
    SavedStream saved{round_.events_before[stream], fingerprints.of_stream(stream)};
    for (const enrichment::MovingAggregate* moving : enricher_.moving_aggregates(stream))
      saved.aggregates.push_back(moving->save());
    checkpoint.parts[stream_part(program_.streams[stream].schema.name)] = saved.bytes(terms_);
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
    if (!restore_stream(stream, checkpoint.part(stream_part(name)), fingerprints.of_stream(stream)))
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
bool Pipeline::restore_stream(std::size_t stream, std::string_view bytes, const std::string& fingerprint) {
  const std::vector<enrichment::MovingAggregate*> aggregates = enricher_.moving_aggregates(stream);
  if (bytes.empty()) return aggregates.empty();
  SavedStream saved = SavedStream::read(bytes, terms_);
  round_.events_before[stream] = saved.events;
  enricher_.set_events(stream, saved.events);
  if (saved.fingerprint != fingerprint) return aggregates.empty();
  if (saved.aggregates.size() != aggregates.size()) model::StateReader::fail();
  for (std::size_t at = 0; at < aggregates.size(); ++at)
    aggregates[at]->restore(std::move(saved.aggregates[at]));
  return true;
}

}  // namespace semcep::engine
