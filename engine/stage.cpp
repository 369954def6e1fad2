#include "engine/stage.h"

#include <algorithm>
#include <tuple>

namespace semcep::engine {
namespace {

// Each lane looks at every event of a round, and a round has only a few thousand.
constexpr std::size_t kMostLanes = 8;
// Fewer are done before another thread has woken.
constexpr std::size_t kLeastEventsForThreads = 128;

}  // namespace

Stage::Stage(const Lane::Context& context, const Parallelism& parallelism, Output output)
    : statement_(context.statement.event + 1),
      budget_(context.budget),
      threads_(parallelism.threads),
      output_(std::move(output)) {
  lanes_.push_back(std::make_unique<Lane>(context, Lane::Share(), std::bind_front(&Stage::write, this)));
  const bool can_be_shared =
      !context.program.complex_events[context.statement.event].steps.front().partition.empty() &&
      lanes_.front()->has_plain_order() && !lanes_.front()->detector().asks_knowledge();
  if (!can_be_shared || parallelism.lanes == 1) return;

  findings_.resize(std::min(parallelism.lanes, kMostLanes));
  lanes_.clear();
  for (std::size_t lane = 0; lane < findings_.size(); ++lane) {
    lanes_.push_back(std::make_unique<Lane>(context, Lane::Share{lane, findings_.size()},
                                            std::bind_front(&Stage::take, this, lane)));
  }
}

void Stage::run(const Round& round, const Positions& positions) {
  if (lanes_.size() == 1) return lanes_.front()->run(round, positions);
  if (lanes_.front()->selected_events() < kLeastEventsForThreads) {
    for (const auto& lane : lanes_) lane->run(round, positions);
  } else {
    threads_.run_each(lanes_.size(), [&](std::size_t lane) { lanes_[lane]->run(round, positions); });
  }
  write_findings();
}

void Stage::take(std::size_t lane, const model::ResultRow& row, const cep::Moment& moment) {
  Findings& findings = findings_[lane];
  findings.rows.push_back({row.time, row.start, moment, row.cells.size()});
  findings.cells.insert(findings.cells.end(), row.cells.begin(), row.cells.end());
  const std::size_t bytes =
      findings.rows.size() * sizeof(Found) + findings.cells.size() * sizeof(model::Value);
  if (budget_.used + bytes * lanes_.size() > budget_.limit) throw cep::OverBudget();
}

void Stage::write(const model::ResultRow& row, const cep::Moment& moment) {
  output_(row, {row.time, lanes_.front()->cause_of(moment), statement_});
}

Stage::Findings* Stage::earliest_findings() {
  const auto order_of = [](const Findings& findings) {
    const Found& found = findings.rows[findings.next_row];
    const cep::Moment& moment = found.moment;
    return std::tuple(found.time, moment.is_deadline, moment.is_deadline ? found.start : 0, moment.stream,
                      moment.number);
  };
  Findings* earliest = nullptr;
  for (Findings& findings : findings_) {
    if (findings.next_row == findings.rows.size()) continue;
    if (earliest == nullptr || order_of(findings) < order_of(*earliest)) earliest = &findings;
  }
  return earliest;
}

void Stage::write_findings() {
  while (Findings* findings = earliest_findings()) {
    const Found& found = findings->rows[findings->next_row++];
    write({found.time, found.start, std::span(findings->cells).subspan(findings->next_cell, found.cells)},
          found.moment);
    findings->next_cell += found.cells;
  }
  for (Findings& findings : findings_) {
    findings.rows.clear();
    findings.cells.clear();
    findings.next_row = findings.next_cell = 0;
  }
}

cep::Pending Stage::pending() {
  cep::Pending all;
  for (const auto& lane : lanes_) {
    const cep::Pending own = lane->detector().pending();
    all = {all.matches + own.matches, std::max(all.last_deadline, own.last_deadline)};
  }
  return all;
}

std::size_t Stage::memory() const {
  std::size_t bytes = 0;
  for (const auto& lane : lanes_) bytes += lane->detector().memory();
  return bytes;
}

void Stage::mark(model::LiveTerms& live) {
  for (const auto& lane : lanes_) lane->detector().mark(live);
}

}  // namespace semcep::engine
