#include "engine/stage.h"

#include <algorithm>

namespace semcep::engine {

Stage::Stage(const patterns::Program& program, const planner::Demand& all,
             const planner::StatementDemand& demand, enrichment::Enricher& enricher, model::TermTable& terms,
             cep::Budget& budget, Output output)
    : statement_(demand.event + 1),
      output_(std::move(output)),
      detector_(program.complex_events[demand.event], demand.conditions, terms, budget,
                std::bind_front(&enrichment::Enricher::answer, &enricher),
                std::bind_front(&Stage::write, this)) {
  const std::vector<patterns::Step>& steps = program.complex_events[demand.event].steps;
  const auto add_cursors = [&](const std::vector<std::vector<std::size_t>>& tests, bool are_offered) {
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const std::vector<patterns::Stream::Member>& members =
          program.streams[steps[step].source.stream].members;
      for (std::size_t at = 0; at < tests[step].size(); ++at) {
        const std::vector<std::size_t>* columns = members.empty() ? nullptr : &members[at].attributes;
        std::vector<Cursor>& cursors =
            input_of(all.tests[tests[step][at]].stream, steps[step], columns).cursors;
        const enrichment::Selection* selection = &enricher.selection(tests[step][at]);
        if (are_offered) cursors.push_back({selection, step, columns});
        if (std::ranges::count(cursors, selection, &Cursor::selection) == 0) cursors.push_back({selection});
      }
    }
  };
  add_cursors(demand.step_tests, true);
  if (detector_.counts_events()) add_cursors(demand.source_tests, false);
}

Stage::Input& Stage::input_of(std::size_t stream, const patterns::Step& step,
                              const std::vector<std::size_t>* columns) {
  const auto known =
      std::ranges::find(inputs_, stream, [](const Input& input) { return input.arrivals.stream; });
  if (known != inputs_.end()) return *known;
  Input& input = inputs_.emplace_back(Input{{.stream = stream}});
  for (const std::size_t attribute : step.partition)
    input.arrivals.key.push_back(columns == nullptr ? attribute : (*columns)[attribute]);
  return input;
}

void Stage::run(const Round& round, const Positions& positions) {
  positions_ = &positions;
  for (Input& input : inputs_) {
    input.arrivals.batch = &round.batches[input.arrivals.stream];
    rewind(input);
  }
  while (Input* input = earliest_input()) push_next(*input);
  for (Input& input : inputs_)
    input.arrivals.first_number += static_cast<std::int64_t>(input.arrivals.batch->size());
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
  const std::vector<Position>& derived = (*positions_)[input.arrivals.stream];
  if (!derived.empty()) return derived[input.row];
  return Position::of_input(input.arrivals.batch->times[input.row], input.arrivals.stream, input.row);
}

void Stage::push_next(Input& input) {
  offers_.clear();
  std::uint32_t following = Input::kEnd;
  for (Cursor& cursor : input.cursors) {
    if (cursor.next != cursor.end && cursor.next->row == input.row) {
      if (cursor.step) offers_.push_back({*cursor.step, cursor.next->solutions, cursor.columns});
      ++cursor.next;
    }
    if (cursor.next != cursor.end) following = std::min(following, cursor.next->row);
  }
  at_hand_ = &input;
  detector_.push(input.arrivals, input.row, offers_);
  input.row = following;
}

void Stage::write(const model::ResultRow& row, cep::Moment moment) {
  const std::uint64_t cause =
      moment == cep::Moment::kDeadline ? Position::kDeadline : position_of(*at_hand_).cause;
  output_(row, {row.time, cause, statement_});
}

}  // namespace semcep::engine
