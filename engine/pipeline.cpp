#include "engine/pipeline.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/memory.h"
#include "engine/reasoning_stage.h"
#include "kb/knowledge.h"
#include "model/text.h"
#include "patterns/dependencies.h"

namespace semcep::engine {
namespace {

using model::Value;
using Shape = model::ResultColumn::Shape;

std::string size_text(std::size_t bytes) {
  return bytes < (1U << 20) ? model::counted(bytes, "byte") : model::with_thousands(bytes >> 20) + " MB";
}

void for_each_stream(const patterns::Program& program, const std::vector<std::size_t>& producers,
                     const auto& visit) {
  for (const std::size_t producer : producers) {
    if (const std::optional<std::size_t> stream = program.producers[producer].stream) visit(*stream);
  }
}

}  // namespace

Pipeline::Pipeline(const patterns::Program& program, const planner::Demand& demand,
                   const std::vector<std::size_t>& emitted, enrichment::Enricher& enricher,
                   kb::Knowledge& knowledge, model::TermTable& terms, model::ResultSink& sink,
                   std::size_t max_memory, const Parallelism& parallelism, const std::atomic<bool>* stop)
    : program_(program),
      enricher_(enricher),
      terms_(terms),
      sink_(sink),
      stop_(stop),
      schemas_(program.producers.size()),
      positions_(program.streams.size()),
      matches_(emitted.size()) {
  for (const patterns::Stream& stream : program.streams)
    round_.batches.emplace_back().columns.resize(stream.schema.attributes.size());
  round_.events_before.resize(program.streams.size());
  for (std::size_t schema = 0; schema < emitted.size(); ++schema) schemas_[emitted[schema]] = schema;

  const Stage::Output output = std::bind_front(&Pipeline::take, this);
  auto event = demand.statements.begin();
  auto reasoner = demand.reasoners.begin();
  for (const std::size_t number : demand.producers) {
    const patterns::Producer& producer = program.producers[number];
    if (producer.kind == patterns::Producer::Kind::kComplexEvent) {
      const Lane::Context context{program, demand, *event++, enricher, terms, budget_};
      statements_.push_back(
          {std::make_unique<PatternStage>(context, parallelism, output), {number}, producer.result.event});
    } else if (reasoner != demand.reasoners.end() && reasoner->reasoner == producer.index) {
      const reasoning::Surroundings surroundings{program, knowledge, terms, budget_,
                                                 [this, &knowledge] { heed_stop(knowledge); }};
      auto stage = std::make_unique<ReasoningStage>(surroundings, demand, *reasoner++, enricher, output);
      reasoning_stages_[producer.index] = stage.get();
      statements_.push_back({std::move(stage), patterns::producers_of(program, producer.index),
                             program.reasoners[producer.index].name});
    }
  }
  budget_.limit = max_memory;
}

void Pipeline::delegate(std::size_t producer,
                        const std::function<std::unique_ptr<Stage>(Stage::Output)>& make) {
  for (Statement& statement : statements_) {
    if (statement.producers.front() != producer) continue;
    statement.replaced = std::exchange(statement.stage, make(std::bind_front(&Pipeline::take, this)));
  }
}

void Pipeline::run_round() {
  stop_seen_.reset();
  enricher_.begin_round();
  for (std::size_t stream = 0; stream < program_.streams.size(); ++stream) {
    if (program_.streams[stream].producer) continue;
    enricher_.enrich(stream, round_.batches[stream]);
    if (!program_.streams[stream].every) events_ += round_.batches[stream].size();
  }
  try {
    run_stages();
  } catch (const model::OverBudget&) {
    fail_for_memory();
  }
  write_held();
  for (std::size_t stream = 0; stream < program_.streams.size(); ++stream)
    round_.events_before[stream] += static_cast<std::int64_t>(round_.batches[stream].size());
}

void Pipeline::run_stages() {
  for (const Statement& statement : statements_) {
    for_each_stream(program_, statement.producers, [this](std::size_t stream) {
      round_.batches[stream].resize(0);
      positions_[stream].clear();
    });
    statement.stage->run(round_, positions_);
    for_each_stream(program_, statement.producers,
                    [this](std::size_t stream) { enricher_.enrich(stream, round_.batches[stream]); });
  }
}

void Pipeline::end_input(bool close_windows) {
  if (!close_windows && program_.reasoners.empty()) return;
  for (model::EventBatch& batch : round_.batches) batch.resize(0);
  if (close_windows) round_.clock = model::kForever;
  round_.is_last = true;
  run_round();
}

void Pipeline::take(const model::ResultRow& row, const Position& position) {
  const patterns::Producer& producer = program_.producers[position.producer - 1];
  const std::optional<std::size_t> schema = schemas_[position.producer - 1];
  if (watcher_) watcher_(row, position);
  if (producer.stream) derive(producer, row, position);
  if (schema && matches_.size() == 1) {
    sink_.write(0, row);
    ++matches_.front();
    if (!producer.stream) return;
  } else if (schema) {
    held_.push_back({position, *schema, row.start, held_cells_.size(), row.cells.size()});
    held_cells_.insert(held_cells_.end(), row.cells.begin(), row.cells.end());
  }
  const std::size_t derived =
      producer.stream ? positions_[*producer.stream].size() * (row.cells.size() + 6) : 0;
  const std::size_t bytes = held_.size() * sizeof(Held) + (held_cells_.size() + derived) * sizeof(Value);
  if (budget_.used + bytes > budget_.limit) throw model::OverBudget();
}

void Pipeline::derive(const patterns::Producer& producer, const model::ResultRow& row,
                      const Position& position) {
  model::EventBatch& batch = round_.batches[*producer.stream];
  positions_[*producer.stream].push_back(position);
  batch.times.push_back(row.time);
  batch.lines.push_back(0);
  auto column = batch.columns.begin();
  column++->push_back(Value::date_time(row.time));
  if (producer.result.is_graph) return pack_graph(*producer.stream, row.cells.subspan(1));
  if (!producer.result.has_start) {  // a change, whose arguments are attributes
    for (const Value cell : row.cells.subspan(1)) column++->push_back(cell);
    return;
  }
  column++->push_back(Value::date_time(row.start));
  auto cell = row.cells.begin();
  for (const model::ResultColumn& result : producer.result.columns) {
    if (result.shape == Shape::kSingle) column++->push_back(*cell);
    cell += result.shape == Shape::kSingle ? 1 : 1 + cell->as_integer();
  }
}

// As a reader of RDF would, for the batch's last event.
void Pipeline::pack_graph(std::size_t stream, std::span<const Value> triples) {
  model::EventBatch& batch = round_.batches[stream];
  packer_.start({model::TermType::kBlank, "graph of the event"});
  for (std::array<std::string, 3> texts; !triples.empty(); triples = triples.subspan(3)) {
    packer_.add(terms_.view(triples[0], texts[0]), terms_.view(triples[1], texts[1]),
                terms_.view(triples[2], texts[2]));
  }
  packer_.finish(round_.events_before[stream] + batch.size() - 1);
  batch.columns[model::kShapeColumn].push_back(terms_.string(packer_.shape()));
  batch.columns[model::kVaryingTermsColumn].push_back(terms_.string(packer_.varying_terms()));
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

// A finished round can be saved, so it is given some time.
void Pipeline::heed_stop(const kb::Knowledge& knowledge) {
  constexpr auto kPatience = std::chrono::seconds(2);
  if (stop_ == nullptr || !*stop_) return;
  const auto now = std::chrono::steady_clock::now();
  if (!stop_seen_) stop_seen_ = now;
  if (now - *stop_seen_ < kPatience) return;
  knowledge.notify(
      "note: an evaluation was given up, so its rows are incomplete and no checkpoint follows it");
  throw model::Stopped();
}

void Pipeline::fail_for_memory() {
  const Statement& largest =
      *std::ranges::max_element(statements_, {}, [](const Statement& each) { return each.stage->memory(); });
  const patterns::Producer& producer = program_.producers[largest.producers.front()];
  const bool is_pattern = producer.kind == patterns::Producer::Kind::kComplexEvent;
  throw TooManyRuns(fmt::format("{}: the {} of '{}' need more than the {} that --max-memory allows",
                                program_.files.place(producer.span),
                                is_pattern ? "runs and matches" : "windows and answers", largest.name,
                                size_text(budget_.limit)),
                    largest.stage->ways_to_save_memory() + "; or raise --max-memory");
}

std::uint64_t Pipeline::count_pending() {
  std::uint64_t pending = 0;
  for (const Statement& statement : statements_) {
    if (schemas_[statement.producers.front()]) pending += statement.stage->pending().matches;
  }
  return pending;
}

model::Time Pipeline::last_deadline() {
  model::Time last = model::kDawn;
  for (const Statement& statement : statements_)
    last = std::max(last, statement.stage->pending().last_deadline);
  return last;
}

void Pipeline::mark(model::LiveTerms& live) {
  for (const Statement& statement : statements_) statement.stage->mark(live);
  enricher_.mark(live);
}

}  // namespace semcep::engine
