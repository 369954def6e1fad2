#include "engine/service/recall.h"

#include <algorithm>

#include "connectors/sink.h"
#include "engine/inputs.h"
#include "engine/service/refusal.h"
#include "engine/why/anatomy.h"

namespace semcep::engine::service {
namespace {

// What follows the "@id", which also depends on the matches before it.
std::string_view without_id(std::string_view json) { return json.substr(json.find(',')); }

// Of `time` or `start`, which come before the columns. A row that shows no start begins at its time.
model::Time time_in(std::string_view json, const std::string& name) {
  const std::string key = ",\"" + name + "\":\"";
  const std::size_t at = json.find(key);
  if (at == std::string_view::npos && name == "start") return time_in(json, "time");
  json.remove_prefix(at + key.size());
  return model::parse_date_time(json.substr(0, json.find('"'))).value();
}

class LastJson final : public connectors::Outlet {
 public:
  explicit LastJson(std::string& json) : json_(json) {}
  void send(const connectors::Delivery& delivery) override { json_ = delivery.json; }
  void confirm() override {}

 private:
  std::string& json_;
};

// How long before its start the events that bear on a match may lie, if no statement remembers more than its
// window and its SUPPRESS.
model::Duration reach_of(const why::Runner& runner) {
  model::Duration reach = 0;
  for (const std::size_t statement : runner.statements) {
    const patterns::Producer& producer = runner.job.program.producers[statement];
    if (producer.kind != patterns::Producer::Kind::kComplexEvent) return model::kForever;
    const patterns::ComplexEvent& event = runner.job.program.complex_events[producer.index];
    if (event.window)
      reach = model::shifted(reach, event.window->counts_events ? model::kForever : event.window->length);
    if (event.suppress && producer.stream) reach = model::shifted(reach, event.suppress->duration);
  }
  return reach;
}

}  // namespace

std::string recall(const KeptMatch& match, const EventRecord& record, const RunOptions& options) {
  const model::Time start = time_in(match.json, "start");
  const model::Time time = time_in(match.json, "time");
  const EventRecord::Excerpt excerpt = record.until(time);
  if (start <= excerpt.forgotten) {
    throw Refusal(Refusal::Kind::kGone, "the events of this match are no longer kept",
                  "a larger --history keeps more");
  }
  model::Time first = model::kDawn;
  RunOptions of_statement = options;
  of_statement.emit = {match.event};
  of_statement.writes_stores = false;
  why::Runner runner(of_statement, [&](Job& job, std::size_t stream) {
    return replay_of(excerpt, job.program.streams[stream].schema, first, time, job.terms);
  });
  // They are in the record; a moving aggregate would come out differently from a part of the events.
  for (patterns::Stream& stream : runner.job.program.streams) {
    if (takes_input(stream)) stream.computed.clear();
  }

  std::string json;
  const auto sink =
      connectors::sink_into(std::make_unique<LastJson>(json), {}, runner.job.schemas(), runner.job.terms);
  why::Sought sought{runner.job.emitted.front(), start, time, [&](const model::ResultRow& row) {
                       sink->write(0, row);
                       return without_id(json) == without_id(match.json);
                     }};
  const model::Duration reach = reach_of(runner);
  std::vector<model::Time> attempts{model::kDawn};
  if (reach != model::kForever) attempts.insert(attempts.begin(), model::shifted(start, -reach));
  for (const model::Time from : attempts) {
    first = from;
    sought.is_whole_history = from == model::kDawn;
    if (const std::optional<why::Anatomy> anatomy = why::anatomy_of(sought, runner))
      return why::as_json(*anatomy, match.json);
  }
  throw Refusal(Refusal::Kind::kGone, "the recent events do not give this match again",
                "it began before the service was started, or the knowledge has changed");
}

}  // namespace semcep::engine::service
