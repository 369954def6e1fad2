// A reasoner's row is explained by the events that its windows held.
#include <algorithm>

#include <fmt/core.h>

#include "engine/reasoning_stage.h"
#include "engine/why/anatomy.h"
#include "engine/why/choice.h"
#include "engine/why/scene.h"
#include "patterns/dependencies.h"

namespace semcep::engine::why {
namespace {

constexpr std::size_t kMostTriples = 50;

// The events that came to the reasoner before it gave the row, if it does.
std::optional<std::vector<Received>> events_before(const Sought& sought, std::size_t reasoner,
                                                   Runner& runner) {
  const std::vector<std::size_t> producers = patterns::producers_of(runner.job.program, reasoner);
  std::vector<Received> events;
  std::optional<std::size_t> before;
  ReasoningStage::Probe probe;
  probe.admits = [&](const reasoning::Arrival& arrival, const model::EventBatch& batch) {
    runner.keep_values();
    Received& event = events.emplace_back(Received{arrival.source, arrival.stream, batch.times[arrival.row]});
    for (const std::vector<model::Value>& column : batch.columns)
      event.attributes.push_back(column[arrival.row]);
    return true;
  };
  probe.sees = [&](std::size_t output, const model::ResultRow& row, std::optional<std::uint64_t> follows) {
    if (before || producers[output] != sought.statement || row.time != sought.time || !sought.is_it(row))
      return;
    before = follows.value_or(events.size());
  };
  runner.run_reasoner(reasoner, /*with_twin=*/false,
                      {.begin = [&](Replay& replay) { replay.stage_of(reasoner).attach(probe); }});
  if (!before) return std::nullopt;
  events.resize(*before);
  return events;
}

Anatomy::Member member_of(const Received& received, const Anatomy::Window& window, Runner& runner) {
  const Event event{received.stream, received.attributes};
  Anatomy::Member member{window.alias, window.source, describe({event, received.time}, runner.job)};
  const Scene scene(runner, event);
  for (const auto& [subject, predicate, object] : scene.event_triples()) {
    if (member.facts.size() == kMostTriples) break;
    member.facts.push_back(
        {fmt::format("{} {} {}", scene.text(subject), scene.text(predicate), scene.text(object)), "event"});
  }
  return member;
}

}  // namespace

std::optional<Anatomy> anatomy_of_row(const Sought& sought, Runner& runner) {
  const patterns::Program& program = runner.job.program;
  const std::size_t number = program.producers[sought.statement].index;
  const std::optional<std::vector<Received>> events = events_before(sought, number, runner);
  if (!events) return std::nullopt;

  const patterns::Reasoner& reasoner = program.reasoners[number];
  Anatomy anatomy;
  std::vector<std::pair<std::size_t, std::size_t>> held;  // events and windows
  for (const Holding& holding : holdings_of(reasoner, *events, sought.time, program, runner.job.terms)) {
    for (const std::size_t event : holding.events) held.emplace_back(event, anatomy.windows.size());
    anatomy.windows.push_back({fmt::format("w{}", anatomy.windows.size() + 1),
                               source_name(program, reasoner.sources[holding.source]), holding.window,
                               holding.events.size()});
  }
  anatomy.event_count = held.size();
  std::ranges::sort(held);
  held.resize(std::min(held.size(), Anatomy::kMostMembers));
  for (const auto& [event, window] : held)
    anatomy.members.push_back(member_of((*events)[event], anatomy.windows[window], runner));
  return anatomy;
}

}  // namespace semcep::engine::why
