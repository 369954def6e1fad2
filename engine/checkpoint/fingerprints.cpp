#include "engine/checkpoint/fingerprints.h"

#include <numeric>

#include <fmt/core.h>
#include <xxhash.h>

#include "patterns/dependencies.h"

namespace semcep::engine {
namespace {

std::string hashed(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

Fingerprints::Fingerprints(const patterns::Program& program, const patterns::Wordings& wordings)
    : program_(program),
      wordings_(wordings),
      producers_(program.producers.size()),
      logical_events_(program.logical_events.size()) {
  std::vector<std::size_t> all(producers_.size());
  std::iota(all.begin(), all.end(), 0);
  for (const std::size_t number : patterns::with_their_sources(program, all)) {
    const patterns::Producer& producer = program.producers[number];
    const bool is_pattern = producer.kind == patterns::Producer::Kind::kComplexEvent;
    // Entailment changes how blocks are split. What an ontology says is knowledge, and may change.
    std::string text = (is_pattern ? wordings.complex_events : wordings.reasoners)[producer.index] +
                       (program.ontologies.empty() ? "" : "ONTOLOGY");
    for (const patterns::Source& source : patterns::sources_of(program, number)) text += of_source(source);
    producers_[number] = hashed(text);
  }
}

std::string Fingerprints::of_stream(std::size_t number) const {
  const patterns::Stream& stream = program_.streams[number];
  if (stream.producer) return producers_[*stream.producer];
  std::string text = stream.members.empty() ? wordings_.streams[number] : "";
  for (const patterns::Stream::Member& member : stream.members) text += of_stream(member.stream);
  return hashed(text);
}

std::string Fingerprints::of_source(const patterns::Source& source) const {
  return source.logical_event ? of_logical_event(*source.logical_event) : of_stream(source.stream);
}

const std::string& Fingerprints::of_logical_event(std::size_t number) const {
  if (logical_events_[number].empty()) {
    const patterns::LogicalEvent& event = program_.logical_events[number];
    std::string text = wordings_.logical_events[number] + of_source(event.step.source);
    for (const std::size_t earlier : event.defined_from) text += of_logical_event(earlier);
    logical_events_[number] = hashed(text);
  }
  return logical_events_[number];
}

}  // namespace semcep::engine
