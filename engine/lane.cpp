#include "engine/lane.h"

#include <algorithm>

namespace semcep::engine {
namespace {

bool reads(const patterns::ComplexEvent& event, std::size_t step, std::size_t attribute) {
  const auto is_origin = [&](const patterns::Reference::Origin& origin) {
    return origin.step == step && origin.attribute == attribute;
  };
  const auto shows = [&](const patterns::Column::Object& object) { return object.step == step; };
  return std::ranges::any_of(event.references,
                             [&](const patterns::Reference& reference) {
                               return std::ranges::any_of(reference.origins, is_origin);
                             }) ||
         std::ranges::any_of(event.columns, [&](const patterns::Column& column) {
           return std::ranges::any_of(column.objects, shows);
         });
}

}  // namespace

Lane::Lane(const Context& context, Share share, cep::Output output)
    : share_(share),
      terms_(context.terms),
      detector_(context.program.complex_events[context.statement.event], context.statement.conditions,
                context.terms, context.budget,
                std::bind_front(&enrichment::Enricher::answer, &context.enricher), std::move(output)) {
  const std::vector<patterns::Stream>& streams = context.program.streams;
  const patterns::ComplexEvent& event = context.program.complex_events[context.statement.event];
  const std::vector<patterns::Step>& steps = event.steps;
  const auto add_cursors = [&](const std::vector<std::vector<std::size_t>>& tests, bool are_offered) {
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const std::vector<patterns::Stream::Member>& members = streams[steps[step].source.stream].members;
      for (std::size_t at = 0; at < tests[step].size(); ++at) {
        const std::size_t stream = context.demand.tests[tests[step][at]].stream;
        reads_complex_events_ |= streams[stream].producer.has_value();
        const std::vector<std::size_t>* columns = members.empty() ? nullptr : &members[at].attributes;
        Input& input = input_of(stream, steps[step], columns);
        std::vector<Cursor>& cursors = input.cursors;
        for (std::size_t column = 0; column < streams[stream].schema.attributes.size(); ++column) {
          const bool is_read = columns != nullptr || detector_.asks_knowledge() || reads(event, step, column);
          if (is_read && std::ranges::count(input.arrivals.read, column) == 0)
            input.arrivals.read.push_back(column);
        }
        const enrichment::Selection* selection = &context.enricher.selection(tests[step][at]);
        if (are_offered)
          cursors.push_back({.selection = selection, .step = step, .columns = columns, .is_offered = 1});
        if (std::ranges::count(cursors, selection, &Cursor::selection) == 0) cursors.push_back({selection});
      }
    }
  };
  add_cursors(context.statement.step_tests, true);
  if (detector_.counts_events()) add_cursors(context.statement.source_tests, false);
  for (const Input& input : inputs_) offers_.resize(std::max(offers_.size(), input.cursors.size()));
}

Lane::Input& Lane::input_of(std::size_t stream, const patterns::Step& step,
                            const std::vector<std::size_t>* columns) {
  const auto known =
      std::ranges::find(inputs_, stream, [](const Input& input) { return input.arrivals.stream; });
  if (known != inputs_.end()) return *known;
  Input& input = inputs_.emplace_back(Input{{.stream = stream}});
  for (const std::size_t attribute : step.partition)
    input.arrivals.key.push_back(columns == nullptr ? attribute : (*columns)[attribute]);
  return input;
}

std::size_t Lane::selected_events() const {
  std::size_t count = 0;
  for (const Input& input : inputs_) {
    for (const Cursor& cursor : input.cursors) count += cursor.selection->size();
  }
  return count;
}

void Lane::run(const Round& round, const Positions& positions) {
  positions_ = &positions;
  for (Input& input : inputs_) {
    input.arrivals.batch = &round.batches[input.arrivals.stream];
    input.arrivals.first_number = input.events;
    input.events += static_cast<std::int64_t>(input.arrivals.batch->size());
    rewind(input);
  }
  if (inputs_.size() == 1) {
    for (Input& input = inputs_.front(); input.row != kEnd;) push_next(input);
  } else {
    while (Input* input = earliest_input()) push_next(*input);
  }
  detector_.advance(round.clock);
}

void Lane::rewind(Input& input) const {
  input.row = kEnd;
  for (Cursor& cursor : input.cursors) {
    cursor.next = cursor.selection->data();
    cursor.end = cursor.next + cursor.selection->size();
    if (share_.of > 1) keep_share(input, cursor);
    cursor.move_to(cursor.next);
    input.row = std::min(input.row, cursor.row);
  }
}

void Lane::keep_share(const Input& input, Cursor& cursor) const {
  for (const Cursor* earlier = input.cursors.data(); earlier != &cursor; ++earlier) {
    if (earlier->selection != cursor.selection) continue;
    cursor.next = earlier->next;
    cursor.end = earlier->end;
    return;
  }
  if (cursor.own.size() < cursor.selection->size()) cursor.own.resize(cursor.selection->size());
  enrichment::Selected* end = cursor.own.data();
  for (const enrichment::Selected& selected : *cursor.selection) {
    // The middle bits, as hash tables use the outer ones.
    const auto bits =
        static_cast<std::uint16_t>(cep::partition_hash(input.arrivals, selected.row, terms_) >> 16);
    *end = selected;
    end += (bits * share_.of) >> 16 == share_.number ? 1 : 0;
  }
  cursor.next = cursor.own.data();
  cursor.end = end;
}

Lane::Input* Lane::earliest_input() {
  Input* earliest = nullptr;
  for (Input& input : inputs_) {
    if (input.row == kEnd) continue;
    if (earliest == nullptr || position_of(input, input.row) < position_of(*earliest, earliest->row))
      earliest = &input;
  }
  return earliest;
}

Position Lane::position_of(const Input& input, std::uint32_t row) const {
  const std::vector<Position>& derived = (*positions_)[input.arrivals.stream];
  if (!derived.empty()) return derived[row];
  return Position::of_input(input.arrivals.batch->times[row], input.arrivals.stream, row);
}

// Without a branch, since none could be predicted.
void Lane::push_next(Input& input) {
  cep::Offer* end = offers_.data();
  std::uint32_t following = kEnd;
  for (Cursor& cursor : input.cursors) {
    const int is_here = cursor.row == input.row ? 1 : 0;
    *end = {cursor.step, cursor.next->solutions, cursor.columns};
    end += is_here & cursor.is_offered;
    cursor.move_to(cursor.next + is_here);
    following = std::min(following, cursor.row);
  }
  detector_.push(input.arrivals, std::exchange(input.row, following), {offers_.data(), end});
}

std::uint64_t Lane::cause_of(const cep::Moment& moment) const {
  if (moment.is_deadline) return Position::kDeadline;
  const Input& input =
      *std::ranges::find(inputs_, moment.stream, [](const Input& each) { return each.arrivals.stream; });
  return position_of(input, static_cast<std::uint32_t>(moment.number - input.arrivals.first_number)).cause;
}

}  // namespace semcep::engine
