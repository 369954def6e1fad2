#include "engine/stage.h"

#include <algorithm>

namespace semcep::engine {

Stage::Stage(const patterns::Program& program, const planner::StatementDemand& demand,
             enrichment::Enricher& enricher, model::TermTable& terms, cep::Budget& budget, Output output)
    : statement_(demand.event + 1),
      output_(std::move(output)),
      detector_(program.complex_events[demand.event], demand.conditions, terms, budget,
                std::bind_front(&enrichment::Enricher::answer, &enricher),
                std::bind_front(&Stage::write, this)) {
  const std::vector<patterns::Step>& steps = program.complex_events[demand.event].steps;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    input_of(steps[step]).cursors.push_back({&enricher.selection(demand.step_tests[step]), step});
  }
  if (!detector_.counts_events()) return;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    std::vector<Cursor>& cursors = input_of(steps[step]).cursors;
    const enrichment::Selection* all = &enricher.selection(demand.source_tests[step]);
    if (std::ranges::count(cursors, all, &Cursor::selection) == 0) cursors.push_back({all});
  }
}

Stage::Input& Stage::input_of(const patterns::Step& step) {
  const auto known = std::ranges::find(inputs_, step.source.stream, &Input::stream);
  return known != inputs_.end() ? *known : inputs_.emplace_back(Input{step.source.stream, step.partition});
}

void Stage::run(const Round& round, const Positions& positions) {
  round_ = &round;
  positions_ = &positions;
  for (Input& input : inputs_) rewind(input);
  while (Input* input = earliest_input()) push_next(*input);
  detector_.advance(round.clock);
}

void Stage::rewind(Input& input) {
  input.row = Input::kEnd;
  for (Cursor& cursor : input.cursors) {
    cursor.next = cursor.selection->data();
    cursor.end = cursor.next + cursor.selection->size();
    if (cursor.next != cursor.end) input.row = std::min(input.row, cursor.next->row);
  }
}

Stage::Input* Stage::earliest_input() {
  Input* earliest = nullptr;
  for (Input& input : inputs_) {
    if (input.row != Input::kEnd && (earliest == nullptr || position_of(input) < position_of(*earliest)))
      earliest = &input;
  }
  return earliest;
}

Position Stage::position_of(const Input& input) const {
  const std::vector<Position>& derived = (*positions_)[input.stream];
  if (!derived.empty()) return derived[input.row];
  return Position::of_input(round_->batches[input.stream].times[input.row], input.stream, input.row);
}

void Stage::push_next(Input& input) {
  offers_.clear();
  std::uint32_t following = Input::kEnd;
  for (Cursor& cursor : input.cursors) {
    if (cursor.next != cursor.end && cursor.next->row == input.row) {
      if (cursor.step) offers_.push_back({*cursor.step, cursor.next->solutions});
      ++cursor.next;
    }
    if (cursor.next != cursor.end) following = std::min(following, cursor.next->row);
  }
  at_hand_ = &input;
  detector_.push(round_->batches[input.stream], input.row, input.key, offers_);
  input.row = following;
}

void Stage::write(const model::ResultRow& row, cep::Moment moment) {
  const std::uint64_t cause =
      moment == cep::Moment::kDeadline ? Position::kDeadline : position_of(*at_hand_).cause;
  output_(row, {row.time, cause, statement_});
}

}  // namespace semcep::engine
