#include "reasoning/queries/window.h"

#include <algorithm>

#include "kb/knowledge.h"
#include "patterns/dependencies.h"

namespace semcep::reasoning {
namespace {

using model::Value;
using Unit = sparql::WindowSize::Unit;

constexpr std::size_t kTripleWidth = 4;

std::size_t widest_event(const patterns::Program& program, std::size_t source) {
  std::size_t width = 0;
  for (const std::size_t stream : patterns::streams_of(program, source))
    width = std::max(width, program.streams[stream].schema.attributes.size() + 1);
  return width;
}

}  // namespace

Window::Window(const patterns::QueryWindow& spec, const patterns::Source& source,
               const Surroundings& surroundings, model::Account& account)
    : spec_(spec),
      surroundings_(surroundings),
      width_(widest_event(surroundings.program, source.stream)),
      event_changes_(width_, account),
      triple_changes_(kTripleWidth, account) {
  for (const std::size_t number : patterns::streams_of(surroundings.program, source.stream)) {
    patterns::Stream stream = surroundings.program.streams[number];
    if (spec.mapping) stream.mapping = spec.mapping;
    feeds_.push_back({number, stream.schema.attributes.size(), {stream, surroundings.terms}});
  }
}

const patterns::GraphMapping* Window::mapping() const {
  if (feeds_.size() > 1 || counts_triples()) return nullptr;
  const auto& mapping = spec_.mapping ? spec_.mapping : surroundings_.program.streams[stream()].mapping;
  return mapping ? &*mapping : nullptr;
}

const Delta& Window::events() {
  gives_events_ = true;
  return event_changes_;
}

Value Window::node_of(const Value* event, std::size_t node) {
  return feeds_.front().graphs.blank({.number = static_cast<std::uint64_t>(event[width_ - 1].as_integer())},
                                     node);
}

const Delta& Window::triples(std::span<const sparql::TriplePattern> wanted) {
  gives_triples_ = true;
  for (const sparql::TriplePattern& triple : wanted) {
    if (surroundings_.knowledge.entails_for({.triples = {triple}})) entailed_.push_back(triple);
  }
  return triple_changes_;
}

void Window::begin_plan() {
  gives_events_ = gives_triples_ = false;
  entailed_.clear();
}

void Window::replay(Intake& intake) {
  triples_.clear();
  for (std::size_t event = 0; builds_triples() && event < log_.size(); ++event) build_triples(event);
  tell(begin_, end_, 1, intake);
}

void Window::add(const Input& input, const Arrival& arrival) {
  const model::EventBatch& batch = input.batches[arrival.stream];
  std::uint32_t feed = 0;
  while (feeds_[feed].stream != arrival.stream) ++feed;
  Value* const row = rows_.extend(width_);
  Value* cell = row;
  for (const std::vector<Value>& column : batch.columns) *cell++ = column[arrival.row];
  *cell++ = Value::integer(input.events_before[arrival.stream] + arrival.row);
  while (cell < row + width_) *cell++ = {};

  log_.push({.time = batch.times[arrival.row], .first_item = total_, .feed = feed});
  const std::size_t asserted = builds_triples() ? build_triples(log_.size() - 1) : 0;
  total_ += counts_triples() ? static_cast<std::int64_t>(asserted) : 1;
}

// Appends them, and returns how many are asserted.
std::size_t Window::build_triples(std::size_t event) {
  Logged& logged = log_[event];
  Feed& feed = feeds_[logged.feed];
  fillers_.clear();
  const patterns::EventGraph graph =
      feed.graphs.read({&rows_[event * width_], feed.attributes + 1}, fillers_);
  feed.graphs.list_triples(graph, fillers_, graph_);
  const std::size_t asserted = graph_.size();
  if (!entailed_.empty()) graph_ = surroundings_.knowledge.with_consequences(graph_, entailed_);

  logged.first_triple = triples_end();
  logged.entailed = static_cast<std::uint32_t>(graph_.size() - asserted);
  Value* cell = triples_.extend(graph_.size() * kTripleWidth);
  for (std::size_t place = 0; place < graph_.size(); ++place) {
    cell =
        std::ranges::copy(graph_[place < logged.entailed ? asserted + place : place - logged.entailed], cell)
            .out;
    *cell++ = Value::date_time(logged.time);
  }
  return asserted;
}

bool Window::move_to(model::Time time, Intake& intake) {
  const sparql::WindowSize& size = spec_.size;
  const std::int64_t end = size.stride == 1 ? total_ : total_ - total_ % size.stride;
  std::int64_t begin = begin_;
  if (size.unit == Unit::kTime) {
    const model::Time earliest = model::shifted(time, -size.length);
    while (begin < end && log_[begin - begin_].time < earliest) ++begin;
  } else {
    begin = std::max(begin, end - size.length);
  }
  if (begin == begin_ && end == end_) return false;
  tell(begin_, std::min(begin, end_), -1, intake);
  tell(std::max(begin, end_), end, 1, intake);
  begin_ = begin;
  end_ = end;
  drop_old_events();
  return true;
}

void Window::tell(std::int64_t begin, std::int64_t end, std::int64_t weight, Intake& intake) {
  if (begin >= end) return;
  const auto tell_rows = [&](const Value* row, std::int64_t count, Delta& changes) {
    for (; count > 0; --count, row += changes.width()) {
      changes.add({weight, intake.step}, row);
      intake.count_one();
    }
  };
  if (gives_events_) tell_rows(&rows_[event_of(begin) * width_], end - begin, event_changes_);
  if (!gives_triples_) return;
  const std::int64_t first = triple_of(begin);
  tell_rows(triples_.items().data() + (first - first_triple_) * kTripleWidth, triple_of(end) - first,
            triple_changes_);
}

// The size of the log, for the item after the last.
std::size_t Window::event_of(std::int64_t item) const {
  if (item == total_) return log_.size();
  if (!counts_triples()) return item - log_.front().first_item;
  return std::ranges::upper_bound(log_.items(), item, {}, &Logged::first_item) - log_.items().begin() - 1;
}

std::int64_t Window::triple_of(std::int64_t item) const {
  if (item == total_) return triples_end();
  const Logged& event = log_[event_of(item)];
  return event.first_triple + (item == event.first_item ? 0 : event.entailed + item - event.first_item);
}

std::int64_t Window::triples_end() const {
  return first_triple_ + static_cast<std::int64_t>(triples_.size() / kTripleWidth);
}

void Window::drop_old_events() {
  const std::size_t old = event_of(begin_);
  if (builds_triples()) {
    const std::int64_t first = old < log_.size() ? log_[old].first_triple : triples_end();
    triples_.pop_front((first - first_triple_) * kTripleWidth);
    first_triple_ = first;
  }
  log_.pop_front(old);
  rows_.pop_front(old * width_);
}

void Window::clear_changes() {
  event_changes_.clear();
  triple_changes_.clear();
  for (Feed& feed : feeds_) feed.graphs.limit_memory();
}

std::size_t Window::memory() const {
  return log_.memory() + rows_.memory() + triples_.memory() + event_changes_.memory() +
         triple_changes_.memory();
}

void Window::mark(model::LiveTerms& live) const {
  live.keep(rows_.items());
  live.keep(triples_.items());
  for (const Feed& feed : feeds_) feed.graphs.mark(live);
}

void Window::save(model::StateWriter& out) const {
  for (const std::int64_t item : {begin_, end_, total_}) out.integer(item);
  out.number(log_.size());
  for (std::size_t event = 0; event < log_.size(); ++event) {
    const bool is_first = event == 0;
    out.integer(log_[event].time - (is_first ? 0 : log_[event - 1].time));
    out.number(log_[event].first_item - (is_first ? 0 : log_[event - 1].first_item));
    out.number(log_[event].feed);
    for (const Value value : rows_.items().subspan(event * width_, width_)) out.value(value);
  }
}

void Window::restore(model::StateReader& in) {
  for (std::int64_t* item : {&begin_, &end_, &total_}) *item = in.integer();
  Logged logged;
  for (std::size_t events = in.count(); events > 0; --events) {
    logged.time = model::shifted(logged.time, in.integer());
    logged.first_item += static_cast<std::int64_t>(in.number_below(total_ - logged.first_item + 1));
    logged.feed = static_cast<std::uint32_t>(in.number_below(feeds_.size()));
    log_.push(logged);
    std::generate_n(rows_.extend(width_), width_, [&] { return in.value(); });
  }
  const std::int64_t first = log_.empty() ? total_ : log_.front().first_item;
  const bool has_all = counts_triples() || (first == begin_ && total_ - first == std::ssize(log_));
  if (!has_all || first > begin_ || begin_ > end_ || end_ > total_) model::StateReader::fail();
}

}  // namespace semcep::reasoning
