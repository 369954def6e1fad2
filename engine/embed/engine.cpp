#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "engine/embed/arrow_table.h"
#include "engine/embed/column_table.h"
#include "engine/embed/errors.h"
#include "engine/embed/intake.h"
#include "engine/embed/match_sink.h"
#include "engine/embed/program.h"
#include "engine/inputs.h"
#include "model/text.h"

namespace semcep {
inline namespace v1 {
namespace {

using engine::Intake;

// A stream that nothing reads must not hold up the others, unless it is there to move the clock.
std::vector<std::size_t> awaited_streams(const engine::Job& job) {
  const std::vector<std::size_t> read = engine::inputs_read_by(job.program, job.demand.producers);
  return read.empty() ? engine::input_streams(job.program) : read;
}

}  // namespace

class Engine::Implementation {
 public:
  Implementation(const Program& program, MatchHandler on_match, const Options& options,
                 const engine::Checkpoint& saved)
      : options_(Program::Implementation::of(program).options_for(options)),
        job_(options_),
        sink_(program, job_.schemas(), job_.terms, std::move(on_match)),
        run_(job_, options_, awaited_streams(job_), sink_, saved),
        screen_(options_,
                "events may be max_delay out of order, but not before a time that advance was given") {
    for (const std::size_t stream : engine::input_streams(job_.program))
      intakes_.emplace_back(job_, stream, options_.max_delay.value_or(0), run_, screen_).restore(saved);
  }

  // `make` gives the Table for a schema. If it fails, nothing has happened.
  void push_table(std::string_view stream, const auto& make) {
    Intake& intake = intake_of(stream);
    if (intake.stream().rdf) {
      throw UsageError(
          fmt::format("the events of '{}' are graphs\nhint: push them as text", intake.stream().schema.name));
    }
    const auto table = engine::with_public_errors([&] { return make(intake.stream().schema); });
    push(intake, *table);
  }

  void push(Intake& intake, const auto& events) {
    Intake::Failure failure;
    work([&] {
      failure = intake.push(events);
      bool has_followed = false;
      for (Intake& other : intakes_) has_followed |= other.follow(intake);
      if (has_followed) run_.detect();
    });
    if (failure) throw DataError(*failure);
  }

  Intake& intake_of(std::string_view stream) {
    for (Intake& intake : intakes_) {
      if (engine::goes_by(intake.stream(), stream)) return intake;
    }
    std::vector<std::string> names;
    names.reserve(intakes_.size());
    for (const Intake& intake : intakes_) names.push_back(intake.stream().schema.name);
    throw UsageError(model::UsageError(fmt::format("the program has no stream '{}' that takes events",
                                                   model::printable(stream)),
                                       engine::hint_for_name(std::string(stream), names, "its streams"))
                         .what());
  }

  void advance(model::Time time) {
    work([&] {
      for (Intake& intake : intakes_) intake.advance(time);
      run_.detect();
    });
  }

  void finish() {
    model::Time newest = model::kDawn;
    for (const Intake& intake : intakes_) newest = std::max(newest, intake.newest());
    work([&] { run_.finish(newest); });
    obstacle_ = "the engine has finished";
  }

  std::string save() {
    engine::Checkpoint checkpoint;
    work([&] {
      checkpoint = run_.save();
      for (Intake& intake : intakes_) intake.save(checkpoint);
    });
    return checkpoint.encoded();
  }

  Stats stats() {
    Stats stats = engine::public_stats(run_.stats());
    stats.rejected = screen_.rejected();
    return stats;
  }

 private:
  // What ends in an exception may have left a round half done.
  void work(const auto& task) {
    if (obstacle_ != nullptr) throw UsageError(obstacle_);
    obstacle_ = "the engine cannot be called from one of its handlers";
    try {
      engine::with_public_errors(task);
    } catch (...) {
      obstacle_ = "the engine has failed\nhint: make a new one, from the last state that was saved";
      throw;
    }
    obstacle_ = nullptr;
  }

  engine::RunOptions options_;
  engine::Job job_;
  engine::MatchSink sink_;
  engine::PushedRun run_;
  engine::Screen screen_;
  std::deque<Intake> intakes_;
  const char* obstacle_ = nullptr;  // why it cannot be called
};

Engine::Engine(const Program& program, MatchHandler on_match, const Options& options, std::string_view state)
    : implementation_(engine::with_public_errors([&] {
        return std::make_unique<Implementation>(
            program, std::move(on_match), options,
            state.empty() ? engine::Checkpoint() : engine::Checkpoint::from_state(state));
      })) {}

Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

void Engine::push(std::string_view stream, const std::vector<Value>& event) {
  std::vector<Column> columns;
  columns.reserve(event.size());
  for (const Value& value : event) columns.emplace_back(std::span(&value, 1));
  push_batch(stream, columns);
}

void Engine::push_batch(std::string_view stream, const std::vector<Column>& columns) {
  implementation_->push_table(stream, [&](const model::Schema& schema) {
    return std::optional(engine::ColumnTable(schema, columns));
  });
}

void Engine::push_arrow(std::string_view stream, ArrowArrayStream& table) {
  implementation_->push_table(stream,
                              [&](const model::Schema& schema) { return engine::read_arrow(table, schema); });
}

void Engine::push_text(std::string_view stream, std::string_view text) {
  implementation_->push(implementation_->intake_of(stream), text);
}

void Engine::advance(Time time) { implementation_->advance(time.time_since_epoch().count()); }
void Engine::finish() { implementation_->finish(); }
std::string Engine::save() { return implementation_->save(); }
Stats Engine::stats() const { return implementation_->stats(); }

}  // namespace v1
}  // namespace semcep
