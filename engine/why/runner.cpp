#include "engine/why/runner.h"

#include <algorithm>
#include <utility>

#include "engine/inputs.h"
#include "engine/memory.h"
#include "engine/replay.h"
#include "model/byte_reader.h"
#include "patterns/dependencies.h"

namespace semcep::engine::why {
namespace {

using patterns::ComplexEvent;

constexpr std::size_t kVariantMemory = std::size_t{512} << 20;
// A variant may have so many matches, and this many more for each event and match of the written program.
constexpr std::uint64_t kSpareMatches = 100'000;
constexpr std::uint64_t kMatchesForEach = 10;

struct TooManyMatches : std::exception {};

class CallingSink final : public model::ResultSink {
 public:
  using Call = std::function<void(std::size_t, const model::ResultRow&)>;
  explicit CallingSink(Call call) : call_(std::move(call)) {}
  void write(std::size_t schema, const model::ResultRow& row) override {
    if (call_) call_(schema, row);
  }
  void flush() override {}
  void finish() override {}

 private:
  Call call_;
};

std::vector<std::vector<std::string>> repeatable_inputs(const Job& job, const RunOptions& options) {
  auto inputs = assign_inputs(job, options.inputs);
  for (const std::vector<std::string>& locations : inputs) require_rereadable(locations, "why");
  return inputs;
}

// Gives it a column for each positive step, with all the attributes of that step's events, and then
// one for each of `shown`. Its own columns come last, if it `keeps_columns`.
void report_events(ComplexEvent& event, const patterns::Program& program,
                   const std::vector<sparql::Expression>& shown, bool keeps_columns) {
  const std::vector<patterns::Column> own = std::exchange(event.columns, {});
  const model::ResultSchema own_result = std::exchange(event.result, {event.name});
  for (std::size_t step = 0; step < event.steps.size(); ++step) {
    if (event.steps[step].negated) continue;
    patterns::Column::Object object{step};
    model::ResultColumn column{event.steps[step].alias, model::ResultColumn::Shape::kObjects};
    for (const model::Attribute& attribute :
         program.streams[event.steps[step].source.stream].schema.attributes) {
      object.attributes.emplace_back(column.fields.size());
      column.fields.push_back(attribute.name);
    }
    event.columns.push_back({.objects = {std::move(object)}});
    event.result.columns.push_back(std::move(column));
  }
  for (const sparql::Expression& expression : shown) {
    event.columns.push_back({.expression = expression});
    event.result.columns.push_back({"shown", model::ResultColumn::Shape::kSingle});
  }
  if (!keeps_columns) return;
  event.columns.insert(event.columns.end(), own.begin(), own.end());
  event.result.columns.insert(event.result.columns.end(), own_result.columns.begin(),
                              own_result.columns.end());
}

void read_match(const ComplexEvent& event, const model::ResultRow& row, Match& match) {
  match.start = row.start;
  match.time = row.time;
  match.events.clear();
  std::size_t cell = 0;
  const std::size_t positive = std::ranges::count(event.steps, false, &patterns::Step::negated);
  for (const patterns::Column& column : std::span(event.columns).first(positive)) {
    const patterns::Column::Object& object = column.objects.front();
    for (std::int64_t left = row.cells[cell++].as_integer(); left > 0; --left) {
      match.events.push_back({object.step, row.cells.subspan(cell, object.attributes.size())});
      cell += object.attributes.size();
    }
  }
  match.shown = row.cells.subspan(cell);
}

bool is_single(const ComplexEvent& event) { return event.steps.size() == 1 && event.steps.front().most == 1; }

void require_whole_pass(const RunOptions& options) {
  if (options.stop != nullptr && *options.stop) throw model::Stopped();
}

}  // namespace

std::optional<std::vector<model::Value>> Event::seen_from(std::size_t source,
                                                          const patterns::Program& program) const {
  if (source == stream) return attributes;
  const auto& members = program.streams[source].members;
  const auto member = std::ranges::find(members, stream, &patterns::Stream::Member::stream);
  if (member == members.end()) return std::nullopt;
  std::vector<model::Value> shared;
  shared.reserve(member->attributes.size());
  for (const std::size_t attribute : member->attributes) shared.push_back(attributes[attribute]);
  return shared;
}

Runner::Runner(const RunOptions& given)
    : options(given),
      job(options),
      inputs(repeatable_inputs(job, options)),
      knowledge(job.knowledge, job.terms, knowledge_options(job, options)),
      statements(job.demand.producers) {
  job.emitted = statements;
  replay(options, {.begin = [this](Replay& pass) { count_reasoners(job, pass); },
                   .end =
                       [this](Replay& pass) {
                         pass.count(stats);
                         reasoners = outline_reasoners(job, pass);
                       }});
  require_whole_pass(options);
  options.notify = [](const std::string&) {};  // later passes would only say it all again
}

Runner::Runner(RunOptions given, Feed feed)
    : options(std::move(given)),
      job(options),
      inputs(job.program.streams.size()),
      knowledge(job.knowledge, job.terms, knowledge_options(job, options)),
      statements(job.demand.producers),
      feed_(std::move(feed)) {}

void Runner::replay(const RunOptions& pass, const Watch& watch) {
  CallingSink sink(watch.take);
  Replay replay(job, pass, inputs, knowledge, sink);
  for (std::size_t stream = 0; feed_ && stream < inputs.size(); ++stream) {
    if (takes_input(job.program.streams[stream])) replay.add_source(stream, feed_(job, stream));
  }
  replay.after_each_round([&] {
    if (watch.after_round) watch.after_round();
    if (std::exchange(must_pin_, false)) job.terms.pin_all();
  });
  if (watch.begin) watch.begin(replay);
  replay.run();
  if (watch.end) watch.end(replay);
}

void Runner::run_reasoner(std::size_t reasoner, bool with_twin, const Watch& watch) {
  // As in `run`, longer copies stand in.
  std::vector<patterns::Reasoner> all = job.program.reasoners;
  std::vector<patterns::Producer> producers = job.program.producers;
  const std::vector<std::size_t> own = patterns::producers_of(job.program, reasoner);
  job.emitted = own;
  if (with_twin) {
    for (const std::size_t producer : own) {
      job.emitted.push_back(producers.size());
      patterns::Producer& copy = producers.emplace_back(job.program.producers[producer]);
      copy.index = all.size();
      copy.stream.reset();
    }
    all.push_back(job.program.reasoners[reasoner]);
  }
  job.program.reasoners.swap(all);
  job.program.producers.swap(producers);
  job.demand = planner::demand_of(job.program, patterns::with_their_sources(job.program, job.emitted),
                                  job.ontology.rules, job.terms);
  replay(options, watch);
  require_whole_pass(options);
  job.program.reasoners.swap(all);
  job.program.producers.swap(producers);
}

bool Runner::run(std::vector<ComplexEvent> variants, bool close_windows, const Observer& observe,
                 const std::vector<sparql::Expression>& shown, bool keeps_columns) {
  // A longer copy stands in for the statements during the pass, so references to the written ones stay valid.
  std::vector<ComplexEvent> all = job.program.complex_events;
  std::vector<patterns::Producer> producers = job.program.producers;
  const bool is_bounded = !std::ranges::all_of(variants, is_single);
  job.emitted.clear();
  for (ComplexEvent& variant : variants) {
    report_events(variant, job.program, shown, keeps_columns);
    job.emitted.push_back(producers.size());
    producers.push_back({.index = all.size(), .result = variant.result, .span = variant.span});
    all.push_back(std::move(variant));
  }
  job.program.complex_events.swap(all);
  job.program.producers.swap(producers);
  job.demand = planner::demand_of(job.program, patterns::with_their_sources(job.program, job.emitted),
                                  job.ontology.rules, job.terms);

  RunOptions pass = options;
  pass.close_windows = close_windows;
  if (is_bounded) pass.max_memory = options.max_memory.value_or(kVariantMemory);
  std::uint64_t allowed = kSpareMatches + kMatchesForEach * (stats.events + stats.matches);
  Match match;
  const auto take = [&](std::size_t variant, const model::ResultRow& row) {
    if (is_bounded && allowed-- == 0) throw TooManyMatches();
    read_match(job.program.complex_events[job.program.producers[job.emitted[variant]].index], row, match);
    observe(variant, match);
  };
  bool is_whole = true;
  try {
    replay(pass, {.take = take});
  } catch (const TooManyMatches&) {
    is_whole = false;
  } catch (const TooManyRuns&) {
    if (!is_bounded) throw;
    is_whole = false;
  }
  require_whole_pass(options);
  job.program.complex_events.swap(all);
  job.program.producers.swap(producers);
  return is_whole;
}

}  // namespace semcep::engine::why
