#include "engine/lane.h"

#include <algorithm>

#include "cep/partition_hash.h"

namespace semcep::engine {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kRowsOfSparseEvent = 8;

bool are_sparse(std::span<const Cursor> cursors, const model::EventBatch& batch) {
  std::size_t events = 0;
  for (const Cursor& cursor : cursors) events += cursor.events().size();
  return events * kRowsOfSparseEvent < batch.size();
}

// Visits the rows of the cursors' events or, if they are many, every `stride`th row.
void for_rows(std::span<const Cursor> cursors, const model::EventBatch& batch, std::size_t stride,
              const auto& visit) {
  if (are_sparse(cursors, batch)) {
    for (const Cursor& cursor : cursors) {
      for (const enrichment::Selected& event : cursor.events()) visit(event.row);
    }
  } else {
    for (std::size_t row = 0, rows = batch.size(); row < rows; row += stride) visit(row);
  }
}

// These are real reads, as a busy processor drops the hints to prefetch.
void fetch_column(const auto& column, std::span<const Cursor> cursors, const model::EventBatch& batch) {
  for_rows(cursors, batch, kCacheLine / sizeof(column.front()), [cells = column.data()](std::size_t row) {
    *reinterpret_cast<const volatile char*>(cells + row);
  });
}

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
      detector_(context.program.complex_events[context.statement.event], context.statement.conditions,
                context.terms, context.budget,
                std::bind_front(&enrichment::Enricher::answer, &context.enricher), std::move(output)),
      terms_(context.terms) {
  add_cursors(context, context.statement.step_tests, true);
  if (detector_.counts_events()) add_cursors(context, context.statement.source_tests, false);
  std::ranges::stable_sort(cursors_, {}, &Cursor::stream);
  for (auto begin = cursors_.begin(); begin != cursors_.end();) {
    const auto end = std::ranges::upper_bound(cursors_, begin->stream, {}, &Cursor::stream);
    add_input(context, {std::exchange(begin, end), end});
  }
  offers_.resize(cursors_.size());
  const patterns::ComplexEvent& event = context.program.complex_events[context.statement.event];
  if (event.window && !detector_.counts_events()) sieve_ = Sieve(event, cursors_);
}

void Lane::add_cursors(const Context& context, const std::vector<std::vector<std::size_t>>& tests,
                       bool are_offered) {
  const std::vector<patterns::Step>& steps = context.program.complex_events[context.statement.event].steps;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const std::vector<patterns::Stream::Member>& members =
        context.program.streams[steps[step].source.stream].members;
    for (std::size_t at = 0; at < tests[step].size(); ++at) {
      const enrichment::Selection* selection = &context.enricher.selection(tests[step][at]);
      if (!are_offered && std::ranges::count(cursors_, selection, &Cursor::selection) > 0) continue;
      cursors_.push_back({.selection = selection,
                          .stream = context.demand.tests[tests[step][at]].stream,
                          .step = step,
                          .columns = members.empty() ? nullptr : &members[at].attributes,
                          .is_offered = are_offered});
    }
  }
}

void Lane::add_input(const Context& context, std::span<Cursor> cursors) {
  const patterns::ComplexEvent& event = context.program.complex_events[context.statement.event];
  const Cursor& first = cursors.front();
  const patterns::Stream& stream = context.program.streams[first.stream];
  reads_complex_events_ |= stream.producer.has_value();
  cep::Arrivals arrivals{.stream = first.stream};
  for (const std::size_t attribute : event.steps[first.step].partition)
    arrivals.key.push_back(first.columns == nullptr ? attribute : (*first.columns)[attribute]);
  for (std::size_t column = 0; column < stream.schema.attributes.size(); ++column) {
    const auto may_read = [&](const Cursor& cursor) {
      return cursor.columns != nullptr || reads(event, cursor.step, column);
    };
    if (detector_.asks_knowledge() || std::ranges::any_of(cursors, may_read)) arrivals.read.push_back(column);
  }
  inputs_.push_back({std::move(arrivals), cursors});
}

std::size_t Lane::selected_events() const {
  std::size_t count = 0;
  for (const Cursor& cursor : cursors_) count += cursor.selection->size();
  return count;
}

void Lane::begin(const Round& round, const Positions& positions) {
  clock_ = round.clock;
  positions_ = &positions;
  for (Input& input : inputs_) {
    input.arrivals.batch = &round.batches[input.arrivals.stream];
    input.arrivals.first_number = round.events_before[input.arrivals.stream];
  }
  for (Cursor& cursor : cursors_) cursor.set_events(*cursor.selection);
  if (share_.of > 1) keep_share();
  sieve_.narrow(round, cursors_);
  for (Input& input : inputs_) {
    fetch(input);
    for (Cursor& cursor : input.cursors) {
      cursor.move_to(cursor.next);
      input.row = std::min(input.row, cursor.row);
    }
  }
}

// The batch may have been filled by another core. Met one by one, each event would stall detection; read in
// one go, they come side by side.
void Lane::fetch(const Input& input) const {
  const model::EventBatch& batch = *input.arrivals.batch;
  if (!are_sparse(input.cursors, batch) && share_.of == 1) return;
  fetch_column(batch.times, input.cursors, batch);
  for (const std::size_t column : input.arrivals.read)
    fetch_column(batch.columns[column], input.cursors, batch);
}

bool Lane::go_on() {
  is_paused_ = false;
  if (inputs_.size() == 1) {
    for (Input& input = inputs_.front(); input.row != Cursor::kEnd && !is_paused_;) push_next(input);
  } else {
    for (Input* input = nullptr; !is_paused_ && (input = earliest_input()) != nullptr;) push_next(*input);
  }
  if (is_paused_) return false;
  detector_.advance(clock_);
  return true;
}

// By the middle bits, as hash tables use the outer ones.
bool Lane::is_own(std::uint64_t partition_hash) const {
  return (static_cast<std::uint16_t>(partition_hash >> 16) * share_.of) >> 16 == share_.number;
}

void Lane::find_own_rows(const Input& input) {
  const model::EventBatch& batch = *input.arrivals.batch;
  for (const std::size_t column : input.arrivals.key)
    fetch_column(batch.columns[column], input.cursors, batch);
  if (is_own_row_.size() < batch.size()) is_own_row_.resize(batch.size());
  for_rows(input.cursors, batch, 1, [&](std::size_t row) {
    is_own_row_[row] = is_own(cep::partition_hash(input.arrivals, row, terms_)) ? 1 : 0;
  });
}

void Lane::keep_share() {
  if (const std::size_t events = selected_events(); own_.size() < events) own_.resize(events);
  enrichment::Selected* end = own_.data();
  for (const Input& input : inputs_) {
    find_own_rows(input);
    const std::uint32_t* const is_own_row = is_own_row_.data();
    for (Cursor& cursor : input.cursors) {
      const Cursor& first = *std::ranges::find(input.cursors, cursor.selection, &Cursor::selection);
      if (&first != &cursor) {
        cursor.set_events(first.events());
        continue;
      }
      enrichment::Selected* const begin = end;
      for (const enrichment::Selected& selected : cursor.events()) {
        *end = selected;
        end += is_own_row[selected.row];
      }
      cursor.set_events({begin, end});
    }
  }
}

Lane::Input* Lane::earliest_input() {
  Input* earliest = nullptr;
  for (Input& input : inputs_) {
    if (input.row == Cursor::kEnd) continue;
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

// Offers the next event to the steps that have selected it. Which do is hard to predict, so it has no branch.
void Lane::push_next(Input& input) {
  cep::Offer* end = offers_.data();
  std::uint32_t following = Cursor::kEnd;
  for (Cursor& cursor : input.cursors) {
    const int is_here = cursor.row == input.row ? 1 : 0;
    *end = {cursor.step, cursor.next->solutions, cursor.columns};
    end += is_here & static_cast<int>(cursor.is_offered);
    cursor.move_to(cursor.next + is_here);
    following = std::min(following, cursor.row);
  }
  detector_.push(input.arrivals, std::exchange(input.row, following), {offers_.data(), end});
}

std::uint64_t Lane::cause_of(const cep::Moment& moment) const {
  if (moment.is_deadline) return model::kAfterEvents;
  const Input& input = input_of(moment.stream);
  return position_of(input, static_cast<std::uint32_t>(moment.number - input.arrivals.first_number)).cause;
}

const Lane::Input& Lane::input_of(std::size_t stream) const {
  const auto found =
      std::ranges::find(inputs_, stream, [](const Input& each) { return each.arrivals.stream; });
  if (found == inputs_.end()) model::StateReader::fail();
  return *found;
}

cep::Wiring Lane::wiring() const {
  return {.read = [this](std::size_t stream) -> const auto& { return input_of(stream).arrivals.read; },
          .columns =
              [this](std::size_t step, std::size_t stream) {
                const std::span<Cursor> cursors = input_of(stream).cursors;
                const auto found = std::ranges::find(cursors, step, &Cursor::step);
                if (found == cursors.end()) model::StateReader::fail();
                return found->columns;
              },
          .is_own = std::bind_front(&Lane::is_own, this)};
}

void Lane::restore(const cep::Snapshot& snapshot, model::Time clock) {
  detector_.restore(wiring(), snapshot, clock);
  // Partitions that come from a shard that was further on have later events.
  for (const cep::Snapshot::Event& event : snapshot.events) clock = std::max(clock, event.time);
  sieve_.resume_at(clock);
}

}  // namespace semcep::engine
