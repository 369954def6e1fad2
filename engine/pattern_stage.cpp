#include "engine/pattern_stage.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "engine/checkpoint/saved_parts.h"

namespace semcep::engine {
namespace {

// Each lane looks at every event of a round, and a round has only a few thousand.
constexpr std::size_t kMostLanes = 8;
// A thread that has had less to parse, or lighter partitions, can then take on more.
constexpr std::size_t kLanesPerThread = 2;
// Fewer are done before another thread has woken.
constexpr std::size_t kLeastEventsForThreads = 128;

}  // namespace

PatternStage::PatternStage(const Lane::Context& context, const Parallelism& parallelism, Output output)
    : program_(context.program),
      event_(context.program.complex_events[context.statement.event]),
      position_{.producer = context.statement.producer + 1},
      parallelism_(parallelism),
      output_(std::move(output)) {
  lanes_.push_back(
      std::make_unique<Lane>(context, Lane::Share(), std::bind_front(&PatternStage::write, this)));
  const bool can_be_shared = !event_.steps.front().partition.empty() && lanes_.front()->has_plain_order() &&
                             !lanes_.front()->detector().asks_knowledge();
  if (!can_be_shared || parallelism.threads_asked == 1) return;

  findings_.resize(std::min(kLanesPerThread * parallelism.threads_asked, kMostLanes));
  lanes_.clear();
  for (std::size_t lane = 0; lane < findings_.size(); ++lane) {
    lanes_.push_back(std::make_unique<Lane>(context, Lane::Share{lane, findings_.size()},
                                            std::bind_front(&PatternStage::take, this, lane)));
  }
}

void PatternStage::run(const Round& round, const Positions& positions) {
  if (lanes_.size() > 1) return run_lanes(round, positions);
  lanes_.front()->begin(round, positions);
  lanes_.front()->go_on();
}

void PatternStage::run_lanes(const Round& round, const Positions& positions) {
  const connectors::Threads this_thread;
  const connectors::Threads& threads =
      lanes_.front()->selected_events() < kLeastEventsForThreads ? this_thread : parallelism_.threads;
  for (bool is_first = true; is_first || !std::ranges::all_of(findings_, &Findings::is_done);
       is_first = false) {
    threads.run_each(lanes_.size(), [&](std::size_t lane) {
      Findings& findings = findings_[lane];
      if (is_first) lanes_[lane]->begin(round, positions);
      if (is_first || (!findings.is_done && findings.rows.size() < parallelism_.rows_ahead))
        findings.is_done = lanes_[lane]->go_on();
    });
    write_findings();
  }
}

void PatternStage::take(std::size_t lane, const model::ResultRow& row, const cep::Moment& moment) {
  Findings& findings = findings_[lane];
  findings.rows.push_back({row.time, row.start, moment, row.cells.size()});
  findings.cells.insert(findings.cells.end(), row.cells.begin(), row.cells.end());
  if (findings.rows.size() >= parallelism_.rows_ahead) lanes_[lane]->pause();
}

void PatternStage::write(const model::ResultRow& row, const cep::Moment& moment) {
  if (moment != moment_) position_.cause = lanes_.front()->cause_of(moment_ = moment);
  position_.time = row.time;
  output_(row, position_);
}

// Null unless the next row is sure. Rows of different partitions have different events, so the order is told
// by the event of their moment or, at a deadline, which follows the events of its time, by their first.
PatternStage::Findings* PatternStage::earliest_findings() {
  const auto order_of = [](const Findings& findings) {
    const Found& found = findings.rows[findings.next_row];
    const cep::Moment& moment = found.moment;
    return std::tuple(found.time, moment.is_deadline, moment.is_deadline ? found.start : 0, moment.stream,
                      moment.number);
  };
  Findings* earliest = nullptr;
  for (Findings& findings : findings_) {
    if (findings.next_row == findings.rows.size()) {
      if (findings.is_done) continue;
      return nullptr;
    }
    if (earliest == nullptr || order_of(findings) < order_of(*earliest)) earliest = &findings;
  }
  return earliest;
}

void PatternStage::write_findings() {
  while (Findings* findings = earliest_findings()) {
    const Found& found = findings->rows[findings->next_row++];
    write({found.time, found.start, std::span(findings->cells).subspan(findings->next_cell, found.cells)},
          found.moment);
    findings->next_cell += found.cells;
  }
  for (Findings& findings : findings_) findings.drop_written();
}

void PatternStage::Findings::drop_written() {
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_row, 0)));
  cells.erase(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_cell, 0)));
}

cep::Pending PatternStage::pending() {
  cep::Pending all;
  for (const auto& lane : lanes_) {
    const cep::Pending own = lane->detector().pending();
    all = {all.matches + own.matches, std::max(all.last_deadline, own.last_deadline)};
  }
  return all;
}

std::size_t PatternStage::memory() const {
  std::size_t bytes = 0;
  for (const auto& lane : lanes_) bytes += lane->detector().memory();
  return bytes;
}

std::string PatternStage::ways_to_save_memory() const {
  std::vector<std::string> ways;
  if (event_.policy == patterns::Policy::kAll) ways.emplace_back("NEXT or STRICT in place of ALL");
  ways.emplace_back("a shorter WITHIN");
  if (event_.steps.front().partition.empty()) ways.emplace_back("PARTITION BY");
  if (std::ranges::count(event_.steps, patterns::Step::kUnlimited, &patterns::Step::most) > 0)
    ways.emplace_back("a limit such as TIMES 1 TO 5");
  if (!event_.consume && !event_.longest) ways.emplace_back("CONSUME");
  return fmt::format("fewer runs are kept with {}", fmt::join(ways, ", "));
}

void PatternStage::mark(model::LiveTerms& live) {
  for (const auto& lane : lanes_) lane->detector().mark(live);
}

void PatternStage::save(model::StateWriter& out) {
  SavedPattern saved;
  for (const auto& lane : lanes_) lane->save(saved.snapshot);
  saved.snapshot.renumber(lanes_.size() == 1);
  for (cep::Snapshot::Event& event : saved.snapshot.events)
    event.stream = saved.place_of(program_.streams[event.stream].schema.name);
  saved.write(out);
}

void PatternStage::restore(model::StateReader& in, model::Time clock) {
  SavedPattern saved = SavedPattern::read(in);
  const auto name_of = [](const patterns::Stream& each) -> const std::string& { return each.schema.name; };
  std::vector<std::size_t> streams;
  streams.reserve(saved.streams.size());
  for (const std::string& name : saved.streams)
    streams.push_back(std::ranges::find(program_.streams, name, name_of) - program_.streams.begin());
  for (cep::Snapshot::Event& event : saved.snapshot.events) event.stream = streams[event.stream];
  for (const auto& lane : lanes_) lane->restore(saved.snapshot, clock);
}

}  // namespace semcep::engine
