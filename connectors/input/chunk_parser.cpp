#include "connectors/input/chunk_parser.h"

#include <algorithm>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::AttributeType;
using Kind = Remark::Kind;

bool is_within(Reach reach, const model::Schema& schema, std::size_t attribute) {
  if (reach == Reach::kTime) return attribute == schema.time_attribute;
  const AttributeType type = schema.attributes[attribute].type;
  return reach == Reach::kAll ||
         (type != AttributeType::kString && type != AttributeType::kIri && type != AttributeType::kAny);
}

bool is_present(const Cell& cell) { return cell.kind != Cell::Kind::kAbsent; }

// Closes the gaps that the remarked rows leave.
void remove_rows(auto& column, const std::vector<Remark>& remarks) {
  if (column.empty()) return;
  auto* out = column.data() + remarks.front().row;
  for (std::size_t i = 0; i < remarks.size(); ++i) {
    const std::size_t end = i + 1 < remarks.size() ? remarks[i + 1].row : column.size();
    out = std::copy(column.data() + remarks[i].row + 1, column.data() + end, out);
  }
  column.resize(out - column.data());
}

}  // namespace

ChunkParser::ChunkParser(const model::Schema& schema, const Layout& layout, Reach reach,
                         model::TermTable& terms)
    : schema_(schema), fills_computed_(reach == Reach::kAll), splitter_(layout.format->make_splitter()) {
  const std::vector<Input> inputs = inputs_of(schema);
  input_count_ = inputs.size();
  const auto add_column = [&](std::size_t attribute) {
    if (schema.attributes[attribute].computed || !is_within(reach, schema, attribute)) return;
    columns_.push_back({attribute, {}, ColumnReader(schema, attribute, layout.habit, terms)});
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (inputs[input].attribute == attribute) columns_.back().inputs.push_back(input);
    }
  };
  if (schema.time_attribute) add_column(*schema.time_attribute);
  for (std::size_t attribute = 0; attribute < schema.attributes.size(); ++attribute) {
    if (attribute != schema.time_attribute) add_column(attribute);
  }
}

void ChunkParser::parse(Chunk& chunk) {
  splitter_->split(chunk.text(), chunk.last, records_);
  const std::size_t rows = records_.extents.size();
  chunk.present.assign(input_count_, false);
  chunk.events.times.resize(rows);
  chunk.events.columns.resize(schema_.attributes.size());
  for (std::size_t attribute = 0; attribute < schema_.attributes.size(); ++attribute) {
    if (schema_.attributes[attribute].computed)
      chunk.events.columns[attribute].assign(fills_computed_ ? rows : 0, {});
  }

  std::span<Column> others = columns_;
  if (schema_.time_attribute) {
    read_times(columns_.front(), chunk);
    others = others.subspan(1);
  }
  const auto excuse_rejects = [&] {
    for (Remark& remark : records_.remarks) {
      if (remark.kind == Kind::kReject)
        remark.kind = splitter_->excuse(records_.extents[remark.row].in(chunk.text()));
    }
  };
  // A row with a good time is meant as an event, whatever else it looks like.
  if (schema_.time_attribute) excuse_rejects();
  for (Column& column : others) read_column(column, chunk);
  if (!schema_.time_attribute) excuse_rejects();

  chunk.line_count = records_.line_count;
  remove_remarked_rows(chunk);
  chunk.events.lines.swap(records_.lines);
  chunk.extents.swap(records_.extents);
}

std::span<const Cell> ChunkParser::cells_of(const Column& column, Chunk& chunk) {
  const auto cells_at = [&](std::size_t input) -> const std::vector<Cell>& {
    const std::vector<Cell>& cells = splitter_->cells(input);
    chunk.present[input] = std::ranges::any_of(cells, is_present);
    return cells;
  };
  if (column.inputs.size() == 1) return cells_at(column.inputs.front());

  store_.clear();
  joined_ = cells_at(column.inputs.front());
  std::string text;
  for (const std::size_t input : std::span(column.inputs).subspan(1)) {
    const std::vector<Cell>& cells = cells_at(input);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const bool both = is_present(joined_[row]) && is_present(cells[row]);
      joined_[row] =
          both ? store_.keep(text.assign(joined_[row].text()).append(" ").append(cells[row].text())) : Cell();
    }
  }
  // A heartbeat has its whole time in the first.
  for (const Remark& remark : records_.remarks) {
    if (remark.kind != Kind::kHeartbeat || column.attribute != schema_.time_attribute) continue;
    joined_[remark.row] = splitter_->cells(column.inputs.front())[remark.row];
  }
  return joined_;
}

void ChunkParser::read_column(Column& column, Chunk& chunk) {
  const std::span<const Cell> cells = cells_of(column, chunk);
  auto& values = chunk.events.columns[column.attribute];
  values.resize(cells.size());
  for (const BadCell& bad : column.reader.read(cells, chunk.conventions, values)) {
    // A heartbeat may be in ISO 8601 whatever the FORMAT.
    const auto remark = std::ranges::lower_bound(records_.remarks, bad.row, {}, &Remark::row);
    if (remark != records_.remarks.end() && remark->row == bad.row && remark->kind == Kind::kHeartbeat) {
      if (const auto time = model::parse_date_time(cells[bad.row].text()))
        values[bad.row] = model::Value::date_time(*time);
    } else {
      remark_on(column, bad, cells[bad.row]);
    }
  }
  merge_new_remarks();
}

void ChunkParser::read_times(Column& column, Chunk& chunk) {
  read_column(column, chunk);
  const std::vector<model::Value>& values = chunk.events.columns[column.attribute];
  model::Time* const times = chunk.events.times.data();
  bool all_bound = true;
  for (std::size_t row = 0; const model::Value value : values) {
    times[row++] = value.as_time();
    all_bound &= value.is_bound();
  }
  if (all_bound) return;
  for (Remark& remark : records_.remarks) {
    if (remark.kind != Kind::kHeartbeat || values[remark.row].is_bound()) continue;
    remark = {.row = remark.row, .reason = R"(the "@time" of the heartbeat is not a time)"};
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row].is_bound()) continue;
    new_remarks_.push_back(
        {.row = row,
         .reason = fmt::format("{}: the event has no time", schema_.attributes[column.attribute].name)});
  }
  merge_new_remarks();
}

void ChunkParser::remark_on(const Column& column, const BadCell& bad, Cell cell) {
  new_remarks_.push_back({.row = bad.row,
                          .kind = bad.problem->ambiguous ? Kind::kFatal : Kind::kReject,
                          .reason = fmt::format("{}: '{}' {}", schema_.attributes[column.attribute].name,
                                                model::printable(as_utf8(cell.text())), bad.problem->what),
                          .hint = std::string(bad.problem->hint)});
}

// A row keeps the first remark that it got.
void ChunkParser::merge_new_remarks() {
  if (new_remarks_.empty()) return;
  auto& remarks = records_.remarks;
  const auto added = remarks.insert(remarks.end(), std::move_iterator(new_remarks_.begin()),
                                    std::move_iterator(new_remarks_.end()));
  std::ranges::inplace_merge(remarks, added, {}, &Remark::row);
  remarks.erase(std::ranges::unique(remarks, {}, &Remark::row).begin(), remarks.end());
  new_remarks_.clear();
}

void ChunkParser::remove_remarked_rows(Chunk& chunk) {
  chunk.interruptions.clear();
  if (records_.remarks.empty()) return;
  for (std::size_t removed = 0; const Remark& remark : records_.remarks) {
    const std::size_t row = remark.row;
    if (remark.kind != Kind::kFiller) {
      chunk.interruptions.push_back(
          {remark, records_.extents[row], records_.lines[row], chunk.events.times[row]});
      chunk.interruptions.back().row -= removed;
    }
    ++removed;
  }
  remove_rows(records_.extents, records_.remarks);
  remove_rows(records_.lines, records_.remarks);
  remove_rows(chunk.events.times, records_.remarks);
  for (auto& column : chunk.events.columns) remove_rows(column, records_.remarks);
}

}  // namespace semcep::connectors
