#include "patterns/dependencies.h"

#include <algorithm>

namespace semcep::patterns {

std::vector<std::size_t> streams_of(const Program& program, std::size_t stream) {
  std::vector<std::size_t> streams;
  for (const Stream::Member& member : program.streams[stream].members) streams.push_back(member.stream);
  if (streams.empty()) streams.push_back(stream);
  return streams;
}

bool counts_events(const ComplexEvent& event) {
  return event.policy == Policy::kStrict || (event.window && event.window->counts_events);
}

bool has_moving_aggregate(const Stream& stream) {
  return std::ranges::any_of(stream.computed,
                             [](const ComputedAttribute& each) { return each.moving.has_value(); });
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

model::Needs needs_of_producers(const Program& program) {
  model::Needs needs(program.producers.size());
  for (std::size_t producer = 0; producer < needs.size(); ++producer) {
    for (const Source& source : sources_of(program, producer)) {
      if (const auto other = program.streams[source.stream].producer) needs[producer].push_back(*other);
    }
  }
  return needs;
}

std::vector<std::size_t> with_their_sources(const Program& program, const std::vector<std::size_t>& wanted) {
  const model::Needs needs = needs_of_producers(program);
  std::vector<bool> is_needed(needs.size());
  for (const std::size_t producer : wanted) is_needed[producer] = true;
  const model::Components order = model::components_of(needs);
  std::vector<std::size_t> needed;
  for (auto members = order.members.rbegin(); members != order.members.rend(); ++members) {
    const std::size_t producer = members->front();
    if (!is_needed[producer]) continue;
    needed.push_back(producer);
    for (const std::size_t other : needs[producer]) is_needed[other] = true;
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace semcep::patterns
