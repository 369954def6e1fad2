#include "engine/checkpoint/saved_parts.h"

#include <algorithm>

namespace semcep::engine {

std::string SavedStream::bytes(const model::TermTable& terms) const {
  model::StateWriter out(&terms);
  out.integer(events);
  out.text(fingerprint);
  for (const auto& aggregate : aggregates) aggregate.write(out);
  return out.take();
}

SavedStream SavedStream::read(std::string_view bytes, model::TermTable& terms) {
  model::StateReader in(bytes, &terms);
  SavedStream saved{.events = in.integer(), .fingerprint = std::string(in.text())};
  while (!in.at_end()) saved.aggregates.push_back(enrichment::MovingAggregate::Saved::read(in));
  return saved;
}

std::size_t SavedPattern::place_of(const std::string& stream) {
  const std::size_t place = std::ranges::find(streams, stream) - streams.begin();
  if (place == streams.size()) streams.push_back(stream);
  return place;
}

void SavedPattern::write(model::StateWriter& out) const {
  out.number(streams.size());
  for (const std::string& stream : streams) out.text(stream);
  snapshot.write(out);
}

SavedPattern SavedPattern::read(model::StateReader& in) {
  SavedPattern saved;
  saved.streams.resize(in.count());
  for (std::string& stream : saved.streams) stream = in.text();
  saved.snapshot = cep::Snapshot::read(in);
  for (const cep::Snapshot::Event& event : saved.snapshot.events) {
    if (event.stream >= saved.streams.size()) model::StateReader::fail();
  }
  return saved;
}

std::string SavedPattern::bytes(std::string_view fingerprint, const model::TermTable& terms) const {
  model::StateWriter out(&terms);
  out.text(fingerprint);
  write(out);
  return out.take();
}

}  // namespace semcep::engine
