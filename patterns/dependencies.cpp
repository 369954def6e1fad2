#include "patterns/dependencies.h"

#include <algorithm>

namespace semcep::patterns {

std::vector<std::size_t> streams_of(const Program& program, std::size_t stream) {
  std::vector<std::size_t> streams;
  for (const Stream::Member& member : program.streams[stream].members) streams.push_back(member.stream);
  if (streams.empty()) streams.push_back(stream);
  return streams;
}

std::vector<Source> sources_of(const Program& program, std::size_t producer) {
  const std::size_t index = program.producers[producer].index;
  if (program.producers[producer].kind == Producer::Kind::kReasoner) return program.reasoners[index].sources;
  const std::vector<Step>& steps = program.complex_events[index].steps;
  std::vector<Source> sources(steps.size());
  std::ranges::transform(steps, sources.begin(), &Step::source);
  return sources;
}

std::vector<std::size_t> producers_of(const Program& program, std::size_t reasoner) {
  std::vector<std::size_t> found;
  for (std::size_t number = 0; number < program.producers.size(); ++number) {
    const Producer& producer = program.producers[number];
    if (producer.kind == Producer::Kind::kReasoner && producer.index == reasoner) found.push_back(number);
  }
  return found;
}

std::vector<std::size_t> with_their_sources(const Program& program, const std::vector<std::size_t>& wanted) {
  std::vector<bool> is_needed(program.producers.size());
  for (const std::size_t producer : wanted) is_needed[producer] = true;
  std::vector<std::size_t> needed;
  for (std::size_t producer = is_needed.size(); producer-- > 0;) {
    if (!is_needed[producer]) continue;
    needed.push_back(producer);
    for (const Source& source : sources_of(program, producer)) {
      if (const auto earlier = program.streams[source.stream].producer) is_needed[*earlier] = true;
    }
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace semcep::patterns
