#include "engine/federation/portion.h"

#include <algorithm>

namespace semcep::engine::federation {
namespace {

using model::StateReader;
using model::StateWriter;
using model::Time;
using model::Value;

bool is_sent(const model::Schema& schema, std::size_t column) {
  return !schema.attributes[column].computed && column != schema.time_attribute;
}

// Differences are short. They wrap around, so any two numbers have one.
void write_steps(StateWriter& out, const auto& numbers) {
  for (std::uint64_t before = 0; const auto number : numbers) {
    out.number(static_cast<std::uint64_t>(number) - before);
    before = static_cast<std::uint64_t>(number);
  }
}

template <typename Number>
void read_steps(StateReader& in, std::vector<Number>& numbers) {
  for (std::uint64_t sum = 0; Number & number : numbers) number = static_cast<Number>(sum += in.number());
}

}  // namespace

void RemoteRow::write(StateWriter& out) const {
  out.number(producer);
  out.integer(time);
  out.number(static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(start));
  out.number(cause + 1);
  out.number(cells.size());
  for (const Value cell : cells) out.value(cell);
}

RemoteRow RemoteRow::read(StateReader& in) {
  RemoteRow row{in.number(), in.integer()};
  row.start = static_cast<Time>(static_cast<std::uint64_t>(row.time) - in.number());
  row.cause = in.number() - 1;
  for (std::uint64_t left = in.number(); left > 0; --left) row.cells.push_back(in.value());
  return row;
}

bool RemoteRow::fits(const model::ResultSchema& schema) const {
  using Shape = model::ResultColumn::Shape;
  std::size_t at = 0;
  for (const model::ResultColumn& column : schema.columns) {
    if (at >= cells.size()) return false;
    const Value first = cells[at++];
    if (column.shape == Shape::kSingle) continue;
    if (first.kind() != model::Kind::kInteger || static_cast<std::size_t>(first.as_integer()) > cells.size())
      return false;
    at += first.as_integer() * (column.shape == Shape::kArray ? 1 : column.fields.size());
  }
  return at == cells.size();
}

std::string encode_portion(const Portion& portion, const model::Schema& schema,
                           const model::TermTable& terms) {
  const model::EventBatch& events = portion.events;
  StateWriter out(&terms);
  out.integer(events.clock);
  out.number(events.size());
  write_steps(out, events.times);
  write_steps(out, events.lines);
  for (std::size_t column = 0; column < events.columns.size(); ++column) {
    if (!is_sent(schema, column)) continue;
    for (const Value value : events.columns[column]) out.value(value);
  }
  for (const RemoteRow& row : portion.rows) row.write(out);
  return out.take();
}

Portion decode_portion(std::string_view bytes, const model::Schema& schema, model::TermTable& terms) {
  StateReader in(bytes, &terms);
  Portion portion;
  model::EventBatch& events = portion.events;
  events.clock = in.integer();
  events.columns.resize(schema.attributes.size());
  events.resize(in.count());
  read_steps(in, events.times);
  read_steps(in, events.lines);
  if (!std::ranges::is_sorted(events.times) || (events.size() > 0 && events.times.back() > events.clock))
    StateReader::fail();
  for (std::size_t column = 0; column < events.columns.size(); ++column) {
    if (!is_sent(schema, column)) continue;
    for (Value& value : events.columns[column]) value = in.value();
  }
  if (schema.time_attribute)
    std::ranges::transform(events.times, events.columns[*schema.time_attribute].begin(), Value::date_time);
  while (!in.at_end()) portion.rows.push_back(RemoteRow::read(in));
  return portion;
}

}  // namespace semcep::engine::federation
