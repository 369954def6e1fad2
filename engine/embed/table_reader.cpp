#include "engine/embed/table_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "connectors/output/value_text.h"
#include "model/attribute_kind.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

using connectors::Cell;
using connectors::Choice;
using connectors::Convention;
using model::AttributeType;
using model::Kind;
using model::Value;

Cell spelled(Value value, Cells& cells) {
  if (!connectors::is_bare(value)) return cells.keep(model::canonical_text(value));
  std::array<char, connectors::kMaxNumberLength> text{};
  Cell cell = cells.keep({text.data(), connectors::write_bare(text.data(), value)});
  if (value.is_number()) cell.kind = Cell::Kind::kNumber;
  return cell;
}

}  // namespace

TableReader::TableReader(const model::Schema& schema, model::TermTable& terms)
    : schema_(schema), terms_(terms), conventions_(schema.attributes.size()) {
  columns_.reserve(schema.attributes.size());
  for (std::size_t attribute = 0; attribute < schema.attributes.size(); ++attribute) {
    const model::Attribute& declared = schema.attributes[attribute];
    const bool is_time = declared.type == AttributeType::kTimestamp;
    columns_.push_back({{schema, attribute, connectors::PointHabit::kDecimal, terms},
                        is_time ? connectors::TimeReader(declared).declared_unit() : 0});
  }
}

// As in a file, a spelling with two readings is settled by the first later value that has only one.
void TableReader::read(const Table& table, std::size_t first, std::size_t rows, Draft& draft) {
  if (first == 0) has_searched_ = false;
  read_slice(table, first, rows, draft);
  if (doubts_.empty() || has_searched_) return;
  const std::vector<std::size_t> doubts = doubts_;
  const auto is_open = [&](std::size_t doubt) { return conventions_.all[doubt].settled() == Choice::kOpen; };
  std::size_t next = first + rows;
  for (; next < table.rows() && std::ranges::any_of(doubts, is_open); next += rows)
    read_slice(table, next, std::min(rows, table.rows() - next), draft);
  has_searched_ = next >= table.rows();
  read_slice(table, first, rows, draft);
}

void TableReader::read_slice(const Table& table, std::size_t first, std::size_t rows, Draft& draft) {
  doubts_.clear();
  model::EventBatch& events = draft.events;
  draft.faults.clear();
  events.columns.resize(schema_.attributes.size());
  events.resize(rows);
  std::ranges::fill(events.lines, 0);
  for (std::size_t attribute = 0; attribute < schema_.attributes.size(); ++attribute) {
    if (schema_.attributes[attribute].computed) {
      std::ranges::fill(events.columns[attribute], Value());
    } else {
      read(table, attribute, first, events.columns[attribute], draft.faults);
    }
  }
  if (!schema_.time_attribute) return std::fill(events.times.begin(), events.times.end(), 0);
  const std::vector<Value>& times = events.columns[*schema_.time_attribute];
  for (std::size_t row = 0; row < rows; ++row) {
    const model::Time time = events.times[row] = times[row].as_time();
    if (times[row].is_bound() && time != model::kDawn && time != model::kForever) [[likely]]
      continue;
    draft.faults.push_back(
        {row, schema_.attributes[*schema_.time_attribute].name + ": the event has no time"});
  }
}

bool TableReader::is_in_time_order(const Table& table) {
  constexpr std::size_t kRows = 4096;
  if (!schema_.time_attribute || table.rows() < 2) return true;
  std::vector<Value> times;
  std::vector<Draft::Fault> faults;
  model::Time newest = model::kDawn;
  for (std::size_t first = 0; first < table.rows(); first += kRows) {
    times.resize(std::min(kRows, table.rows() - first));
    read(table, *schema_.time_attribute, first, times, faults);
    if (!faults.empty()) return false;
    for (const Value time : times) {
      if (time.is_bound() && time.as_time() < std::exchange(newest, time.as_time())) return false;
    }
  }
  return true;
}

void TableReader::read(const Table& table, std::size_t attribute, std::size_t first, std::span<Value> values,
                       std::vector<Draft::Fault>& faults) {
  cells_.reset(values);
  table.read(attribute, first, cells_);
  const bool has_values = convert_or_spell(attribute);
  if (!cells_.has_texts()) return;
  const std::span<const Cell> texts = cells_.texts();
  const std::string& name = schema_.attributes[attribute].name;
  if (name.empty()) {  // part of a packed graph, which is no text
    std::ranges::transform(texts, values.begin(), [&](Cell cell) { return terms_.string(cell.text()); });
    return;
  }
  from_texts_.resize(has_values ? values.size() : 0);
  for (const connectors::BadCell& bad : read_texts(attribute, has_values ? from_texts_ : values)) {
    const std::string text = model::printable(connectors::as_utf8(texts[bad.row].text()));
    faults.push_back(
        {bad.row, fmt::format("{}: '{}' {}", name, text, bad.problem->what), std::string(bad.problem->hint)});
  }
  for (std::size_t row = 0; row < from_texts_.size(); ++row) {
    if (from_texts_[row].is_bound()) values[row] = from_texts_[row];
  }
}

bool TableReader::convert_or_spell(std::size_t attribute) {
  const Kind wanted = model::kind_of(schema_.attributes[attribute].type);
  const std::span<Value> values = cells_.values();
  bool has_values = false;
  for (Value& value : values) {
    if (!value.is_bound()) continue;
    if (value.kind() != wanted) {
      const Value given = std::exchange(value, converted(attribute, value));
      if (!value.is_bound()) cells_.texts()[&value - values.data()] = spelled(given, cells_);
    }
    has_values = true;
  }
  return has_values;
}

// What spelling and reading would give, for the common cases; else unbound.
[[gnu::always_inline]] inline Value TableReader::converted(std::size_t attribute, Value value) {
  const AttributeType type = schema_.attributes[attribute].type;
  if (value.kind() == Kind::kDouble) {
    const double real = value.as_double();
    const bool is_whole =
        type == AttributeType::kInteger && std::abs(real) < 1e15 && real == std::trunc(real);
    return is_whole ? Value::integer(static_cast<std::int64_t>(real)) : Value();
  }
  if (value.kind() != Kind::kInteger) return {};
  const std::int64_t number = value.as_integer();
  if (type == AttributeType::kDouble) return Value::real(static_cast<double>(number));
  if (type == AttributeType::kDecimal && number != INT64_MIN) return Value::decimal({number, 0});
  if (type != AttributeType::kTimestamp || number < 0) return {};
  model::Duration unit = columns_[attribute].epoch_unit;
  if (unit == 0 && conventions_.digits_as_time(attribute).settled() == Choice::kEpoch)
    unit = connectors::epoch_unit(number);
  model::Time time = 0;
  return unit == 0 || __builtin_mul_overflow(number, unit, &time) ? Value() : Value::date_time(time);
}

// A spelling such as 03/04/2014 is read as these texts or earlier ones have shown.
std::span<const connectors::BadCell> TableReader::read_texts(std::size_t attribute, std::span<Value> values) {
  connectors::ColumnReader& reader = columns_[attribute].texts;
  evidence_ = conventions_;
  const auto bad = reader.read(cells_.texts(), evidence_, values);
  bool is_in_question = false;
  for (std::size_t question = 0; question < evidence_.all.size(); ++question) {
    Convention& found = evidence_.all[question];
    if (found.evidence() != Choice::kOpen) {
      found = conventions_.all[question] = Convention(found.evidence());
    } else if (found.needed()) {
      found = Convention(Choice::kUntold);
      doubts_.push_back(question);
    } else {
      continue;
    }
    is_in_question = true;
  }
  return is_in_question ? reader.read(cells_.texts(), evidence_, values) : bad;
}

}  // namespace semcep::engine
