#include "engine/pipeline.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/memory.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

using model::Value;
using Shape = model::ResultColumn::Shape;

std::string size_text(std::size_t bytes) {
  return bytes < (1U << 20) ? model::counted(bytes, "byte") : model::with_thousands(bytes >> 20) + " MB";
}

std::string ways_to_save(const patterns::ComplexEvent& event) {
  std::vector<std::string> ways;
  if (event.policy == patterns::Policy::kAll) ways.emplace_back("NEXT or STRICT in place of ALL");
  ways.emplace_back("a shorter WITHIN");
  if (event.steps.front().partition.empty()) ways.emplace_back("PARTITION BY");
  if (std::ranges::count(event.steps, patterns::Step::kUnlimited, &patterns::Step::most) > 0)
    ways.emplace_back("a limit such as TIMES 1 TO 5");
  if (!event.consume && !event.longest) ways.emplace_back("CONSUME");
  return fmt::format("fewer runs are kept with {}; or raise --max-memory", fmt::join(ways, ", "));
}

}  // namespace

Pipeline::Pipeline(const patterns::Program& program, const planner::Demand& demand,
                   const std::vector<std::size_t>& emitted, enrichment::Enricher& enricher,
                   model::TermTable& terms, model::ResultSink& sink, std::size_t max_memory,
                   const Parallelism& parallelism)
    : program_(program),
      enricher_(enricher),
      terms_(terms),
      sink_(sink),
      positions_(program.streams.size()),
      matches_(emitted.size()) {
  for (const patterns::Stream& stream : program.streams)
    round_.batches.emplace_back().columns.resize(stream.schema.attributes.size());
  round_.events_before.resize(program.streams.size());
  for (const planner::StatementDemand& wanted : demand.statements) {
    Statement statement{&program.complex_events[wanted.event]};
    if (const auto found = std::ranges::find(emitted, wanted.event); found != emitted.end())
      statement.schema = found - emitted.begin();
    statements_.push_back(statement);
    stages_.emplace_back(Lane::Context{program, demand, wanted, enricher, terms, budget_}, parallelism,
                         std::bind_front(&Pipeline::take, this, statement));
  }
  budget_.limit = max_memory;
}

void Pipeline::run_round() {
  enricher_.begin_round();
  for (std::size_t stream = 0; stream < program_.streams.size(); ++stream) {
    if (program_.streams[stream].producer) continue;
    enricher_.enrich(stream, round_.batches[stream]);
    if (!program_.streams[stream].every) events_ += round_.batches[stream].size();
  }
  try {
    run_stages();
  } catch (const cep::OverBudget&) {
    fail_for_memory();
  }
  write_held();
  for (std::size_t stream = 0; stream < program_.streams.size(); ++stream)
    round_.events_before[stream] += static_cast<std::int64_t>(round_.batches[stream].size());
}

void Pipeline::run_stages() {
  for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
    const std::optional<std::size_t> stream = statements_[stage].event->stream;
    if (stream) {
      round_.batches[*stream].resize(0);
      positions_[*stream].clear();
    }
    stages_[stage].run(round_, positions_);
    if (stream) enricher_.enrich(*stream, round_.batches[*stream]);
  }
}

void Pipeline::close_windows() {
  for (model::EventBatch& batch : round_.batches) batch.resize(0);
  round_.clock = model::kForever;
  run_round();
}

void Pipeline::take(const Statement& statement, const model::ResultRow& row, const Position& position) {
  if (statement.event->stream) derive(*statement.event, row, position);
  if (statement.schema && matches_.size() == 1) {
    sink_.write(0, row);
    ++matches_.front();
    if (!statement.event->stream) return;
  } else if (statement.schema) {
    held_.push_back({position, *statement.schema, row.start, held_cells_.size(), row.cells.size()});
    held_cells_.insert(held_cells_.end(), row.cells.begin(), row.cells.end());
  }
  const std::size_t derived =
      statement.event->stream ? positions_[*statement.event->stream].size() * (row.cells.size() + 6) : 0;
  const std::size_t bytes = held_.size() * sizeof(Held) + (held_cells_.size() + derived) * sizeof(Value);
  if (budget_.used + bytes > budget_.limit) throw cep::OverBudget();
}

void Pipeline::derive(const patterns::ComplexEvent& event, const model::ResultRow& row,
                      const Position& position) {
  model::EventBatch& batch = round_.batches[*event.stream];
  positions_[*event.stream].push_back(position);
  batch.times.push_back(row.time);
  batch.lines.push_back(0);
  auto column = batch.columns.begin();
  column++->push_back(Value::date_time(row.time));
  column++->push_back(Value::date_time(row.start));
  auto cell = row.cells.begin();
  for (const model::ResultColumn& result : event.result.columns) {
    if (result.shape == Shape::kSingle) column++->push_back(*cell);
    cell += result.shape == Shape::kSingle ? 1 : 1 + cell->as_integer();
  }
}

void Pipeline::write_held() {
  std::ranges::stable_sort(held_, {}, &Held::position);
  for (const Held& held : held_) {
    sink_.write(held.schema, {held.position.time, held.start,
                              std::span(held_cells_).subspan(held.first_cell, held.cells)});
    ++matches_[held.schema];
  }
  held_.clear();
  held_cells_.clear();
}

void Pipeline::fail_for_memory() {
  const auto largest = std::ranges::max_element(stages_, {}, &Stage::memory);
  const patterns::ComplexEvent& event = *statements_[largest - stages_.begin()].event;
  throw TooManyRuns(
      fmt::format("{}: the runs and matches of '{}' need more than the {} that --max-memory allows",
                  program_.files.place(event.span), event.name, size_text(budget_.limit)),
      ways_to_save(event));
}

std::uint64_t Pipeline::count_pending() {
  std::uint64_t pending = 0;
  for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
    if (statements_[stage].schema) pending += stages_[stage].pending().matches;
  }
  return pending;
}

model::Time Pipeline::last_deadline() {
  model::Time last = model::kDawn;
  for (Stage& stage : stages_) last = std::max(last, stage.pending().last_deadline);
  return last;
}

void Pipeline::mark(model::LiveTerms& live) {
  for (Stage& stage : stages_) stage.mark(live);
  enricher_.mark(live);
}

}  // namespace semcep::engine
