#include "engine/federation/pushed_program.h"

#include <algorithm>
#include <utility>

#include "engine/inputs.h"
#include "engine/memory.h"
#include "engine/pipeline.h"
#include "engine/planning.h"
#include "engine/term_sweeper.h"
#include "patterns/rules.h"

namespace semcep::engine::federation {
namespace {

constexpr std::size_t kMostNotes = 100;

bool is_filter(const patterns::Program& program, const patterns::Producer& producer) {
  if (producer.kind != patterns::Producer::Kind::kComplexEvent) return false;
  const patterns::ComplexEvent& event = program.complex_events[producer.index];
  return event.steps.size() == 1 && !event.window && !event.suppress;
}

Job& checked(Job& job, const Push& push, PushLevel level) {
  const patterns::Program& program = job.program;
  if (program.streams.size() != 1 || !takes_input(program.streams.front()))
    throw model::UsageError("a pushed program reads one stream, and nothing else");
  if (!patterns::writers_of(program).empty()) throw model::UsageError("pushed rules may change no store");
  if (push.reported > program.producers.size() ||
      !std::all_of(program.producers.begin() + static_cast<std::ptrdiff_t>(push.reported),
                   program.producers.end(), std::bind_front(is_filter, std::cref(program))))
    throw model::UsageError("a pushed filter is a pattern of one event");
  const bool has_moving = std::ranges::any_of(program.streams.front().computed,
                                              [](const auto& each) { return each.moving.has_value(); });
  if (level < PushLevel::kStatements &&
      (push.reported > 0 || has_moving || !job.knowledge.empty() || !program.ontologies.empty()))
    throw model::UsageError("it runs filters, and no statements");
  return job;
}

}  // namespace

RunOptions options_of(const Push& push, const RunOptions& host) {
  return {.program = "pushed",
          .params = push.params,
          .program_text = push.text,
          .resources = host.resources.value_or(std::map<std::string, std::string>()),
          .max_memory = host.max_memory,
          .stop = host.stop};
}

class PushedProgram::Implementation {
 public:
  Implementation(const Push& push, PushLevel level, const RunOptions& host)
      : reported_(push.reported),
        options_(options_of(push, host)),
        job_(options_),
        fingerprints_(job_.program, job_.wordings),
        knowledge_(checked(job_, push, level).knowledge, job_.terms, asking()),
        enricher_(job_.program, job_.demand, enrichment_options(job_, options_, {{}}), knowledge_,
                  job_.terms),
        pipeline_(job_.program, job_.demand, {}, enricher_, knowledge_, job_.terms, sink_,
                  options_.max_memory.value_or(default_max_memory()), {}, options_.stop),
        sweeper_(job_.terms, options_.reclaim_after) {
    pipeline_.watch(std::bind_front(&Implementation::take, this));
    job_.terms.pin_all();
  }

  [[nodiscard]] const model::Schema& schema() const { return job_.program.streams.front().schema; }
  [[nodiscard]] model::TermTable& terms() { return job_.terms; }
  void want_next_event() { wants_next_ = true; }
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

  Portion run(const model::EventBatch& events, bool wants_all) {
    sweeper_.sweep_if_due([&](model::LiveTerms& live) {
      events.mark(live);
      pipeline_.mark(live);
    });
    Round& round = pipeline_.round();
    model::EventBatch& batch = round.batches.front();
    // Time goes back only where a reader has skipped a gap.
    const std::size_t first = std::ranges::lower_bound(events.times, round.clock) - events.times.begin();
    round.clock = std::max(round.clock, events.clock);
    batch.resize(0);
    batch.append(events, first, events.size());
    is_wanted_.assign(batch.size(), wants_all);
    if (batch.size() > 0 && std::exchange(wants_next_, false)) is_wanted_.front() = true;
    rows_.clear();
    budget_of_rows_ = options_.max_memory.value_or(default_max_memory());
    pipeline_.run_round();

    Portion portion{.rows = std::move(rows_)};
    portion.events.columns.resize(batch.columns.size());
    portion.events.clock = round.clock;
    for (auto begin = is_wanted_.begin();
         (begin = std::find(begin, is_wanted_.end(), true)) != is_wanted_.end();) {
      const auto end = std::find(begin, is_wanted_.end(), false);
      portion.events.append(batch, begin - is_wanted_.begin(), end - is_wanted_.begin());
      begin = end;
    }
    return portion;
  }

  std::string save() {
    Checkpoint checkpoint;
    pipeline_.save(checkpoint, fingerprints_);
    Merger::set_clock_in(checkpoint, pipeline_.round().clock);
    model::StateWriter out;
    for (const auto& [name, part] : checkpoint.parts) {
      out.text(name);
      out.text(part);
    }
    return out.take();
  }

  void restore(std::string_view state) {
    Checkpoint checkpoint;
    for (model::StateReader in(state); !in.at_end();) {
      std::string& part = checkpoint.parts[std::string(in.text())];
      part = in.text();
    }
    pipeline_.round().clock = Merger::clock_in(checkpoint);
    pipeline_.restore(checkpoint, fingerprints_);
  }

 private:
  kb::KnowledgeOptions asking() {
    kb::KnowledgeOptions asking = knowledge_options(job_, options_);
    asking.notify = [this](const std::string& note) {
      if (notes_.size() < kMostNotes) notes_.push_back(note);
    };
    return asking;
  }

  void take(const model::ResultRow& row, const Position& position) {
    std::uint64_t cause = position.cause;
    if (cause != model::kBeforeEvents && cause != model::kAfterEvents) {
      const auto event = static_cast<std::uint32_t>(cause);
      is_wanted_[event] = true;
      cause = pipeline_.round().batches.front().lines[event];
    }
    if (position.producer > reported_) return;
    const std::size_t size = sizeof(RemoteRow) + row.cells.size_bytes();
    if (size > budget_of_rows_) throw model::OverBudget();
    budget_of_rows_ -= size;
    rows_.push_back(
        {position.producer - 1, row.time, row.start, cause, {row.cells.begin(), row.cells.end()}});
  }

  std::size_t reported_;
  std::vector<std::string> notes_;
  RunOptions options_;
  Job job_;
  Fingerprints fingerprints_;
  kb::Knowledge knowledge_;
  enrichment::Enricher enricher_;
  model::NoSink sink_;
  Pipeline pipeline_;
  TermSweeper sweeper_;
  bool wants_next_ = false;

  // Of the record at hand.
  std::vector<bool> is_wanted_;
  std::vector<RemoteRow> rows_;
  std::size_t budget_of_rows_ = 0;
};

PushedProgram::PushedProgram(const Push& push, PushLevel level, const RunOptions& host,
                             std::string_view state)
    : implementation_(std::make_unique<Implementation>(push, level, host)) {
  if (!state.empty()) implementation_->restore(state);
}

PushedProgram::~PushedProgram() = default;

const model::Schema& PushedProgram::schema() const { return implementation_->schema(); }
model::TermTable& PushedProgram::terms() { return implementation_->terms(); }
Portion PushedProgram::run(const model::EventBatch& events, bool wants_all) {
  return implementation_->run(events, wants_all);
}
void PushedProgram::want_next_event() { implementation_->want_next_event(); }
std::vector<std::string> PushedProgram::take_notes() { return implementation_->take_notes(); }
std::string PushedProgram::save() { return implementation_->save(); }

}  // namespace semcep::engine::federation
