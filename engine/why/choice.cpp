#include "engine/why/choice.h"

#include <algorithm>

#include <fmt/format.h>

#include "connectors/source.h"
#include "engine/why/scene.h"
#include "engine/why/variants.h"
#include "model/text.h"

namespace semcep::engine::why {
namespace {

// An event, by its time and how many of that time come before it.
struct Place {
  model::Time time = model::kDawn;
  std::uint64_t rank = 0;
};

std::size_t stream_of(const Choice& choice, const Runner& runner) {
  const std::vector<patterns::Stream>& streams = runner.job.program.streams;
  std::vector<std::string> names;
  std::size_t found = streams.size();
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    const auto producer = streams[stream].producer;
    const bool is_made =
        streams[stream].every || (producer && std::ranges::count(runner.statements, *producer) > 0);
    if (runner.inputs[stream].empty() && !(is_made && !choice.stream.empty() && choice.time)) continue;
    names.push_back(streams[stream].schema.name);
    if (choice.stream.empty() || choice.stream == names.back()) found = stream;
  }
  if (choice.stream.empty() && names.size() > 1) {
    throw model::UsageError(fmt::format("the program reads several streams: {}", fmt::join(names, ", ")),
                            fmt::format("say whose event to trace, as in --stream {}", names.front()));
  }
  if (found == streams.size()) {
    throw model::UsageError(
        fmt::format("--stream: there is no stream '{}' to trace", model::printable(choice.stream)),
        hint_for_name(choice.stream, names, "the streams"));
  }
  if (!streams[found].schema.time_attribute) {
    throw model::UsageError(
        fmt::format("the stream '{}' takes its times from the clock, so no event can be found again",
                    streams[found].schema.name),
        "give it a TIMESTAMP attribute");
  }
  return found;
}

Place place_of_line(std::uint64_t line, std::size_t stream, Runner& runner) {
  const patterns::Stream& declared = runner.job.program.streams[stream];
  const std::vector<std::string>& locations = runner.inputs[stream];
  if (declared.rdf || locations.size() > 1 || connectors::files_of(locations.front()).size() > 1)
    throw model::UsageError("--line needs a stream that is read from one CSV or JSON file", "use --at TIME");
  const auto source = connectors::open_source(declared.schema,
                                              {.locations = locations,
                                               .max_delay = runner.options.max_delay,
                                               .skip_rejects = runner.options.skip_rejects,
                                               .on_reject = [](const model::Reject&) {},
                                               .notify = runner.options.notify,
                                               .stop = runner.options.stop},
                                              runner.job.terms);
  Place place;
  for (model::EventBatch batch; source->read(batch);) {
    for (std::size_t row = 0; row < batch.size(); ++row) {
      place = {batch.times[row], batch.times[row] == place.time ? place.rank + 1 : 0};
      if (batch.lines[row] == line) return place;
    }
  }
  throw model::UsageError(
      fmt::format("--line: no event starts on line {} of {}", line, model::printable(locations.front())),
      "lines count from 1, the header included; a rejected record is no event");
}

}  // namespace

Chosen find_event(const Choice& choice, Runner& runner) {
  const std::size_t stream = stream_of(choice, runner);
  const Place place = choice.line ? place_of_line(*choice.line, stream, runner) : Place{choice.time.value()};
  Chosen chosen{{stream}, place.time};
  std::optional<model::Time> before;
  std::optional<model::Time> after;
  runner.run({every_event_of(stream)}, runner.options.close_windows, [&](std::size_t, const Match& match) {
    if (match.time < place.time) before = match.time;
    if (match.time > place.time && !after) after = match.time;
    if (match.time != place.time || chosen.simultaneous++ != place.rank) return;
    chosen.event.attributes.assign(match.events.front().attributes.begin(),
                                   match.events.front().attributes.end());
    runner.keep_values();
  });
  if (chosen.simultaneous > place.rank) return chosen;
  std::vector<std::string> nearest;
  for (const std::optional<model::Time>& time : {before, after}) {
    if (time) nearest.push_back(model::format_time(*time));
  }
  throw model::UsageError(
      fmt::format("--at: '{}' has no event at {}", runner.job.program.streams[stream].schema.name,
                  model::format_time(place.time)),
      nearest.empty() ? "" : fmt::format("the nearest: {}", fmt::join(nearest, " and ")));
}

TracedEvent describe(const Chosen& chosen, const Job& job) {
  const patterns::Stream& stream = job.program.streams[chosen.event.stream];
  TracedEvent event{stream.schema.name, model::format_time(chosen.time)};
  const std::size_t shown =
      stream.schema.attributes.size() - (stream.rdf ? patterns::GraphInput::kHiddenGraphColumns : 0);
  for (std::size_t attribute = 0; attribute < shown; ++attribute) {
    if (attribute != stream.schema.time_attribute)
      event.attributes.emplace_back(stream.schema.attributes[attribute].name,
                                    value_text(chosen.event.attributes[attribute], job));
  }
  return event;
}

}  // namespace semcep::engine::why
