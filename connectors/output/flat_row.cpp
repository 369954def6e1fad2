#include "connectors/output/flat_row.h"

#include "model/lexical.h"

namespace semcep::connectors {

using model::Value;
using Shape = model::ResultColumn::Shape;

std::vector<std::string> flat_names(const model::ResultSchema& schema) {
  std::vector<std::string> names{"event", "time", "start"};
  for (const model::ResultColumn& column : schema.columns) {
    if (column.shape == Shape::kSingle || column.shape == Shape::kArray) names.push_back(column.name);
    for (const std::string& field : column.fields) names.push_back(column.name + "." + field);
  }
  return names;
}

std::span<const FlatCell> Flattener::flatten(const model::ResultSchema& schema, const model::ResultRow& row) {
  used_ = 0;
  next_cell().text = schema.event;
  append(next_cell().text, Value::date_time(row.time));
  append(next_cell().text, Value::date_time(row.start));
  const Value* cell = row.cells.data();
  for (const model::ResultColumn& column : schema.columns) {
    const std::size_t count = column.shape == Shape::kSingle ? 1 : cell++->as_integer();
    const std::size_t width =
        column.shape == Shape::kSingle || column.shape == Shape::kArray ? 1 : column.fields.size();
    for (std::size_t field = 0; field < width; ++field) add(count == 0 ? cell : cell + field, count, width);
    cell += count * width;
  }
  return {cells_.data(), used_};
}

FlatCell& Flattener::next_cell() {
  if (used_ == cells_.size()) cells_.emplace_back();
  FlatCell& cell = cells_[used_++];
  cell.text.clear();
  cell.is_number = false;
  return cell;
}

void Flattener::add(const Value* values, std::size_t count, std::size_t stride) {
  FlatCell& cell = next_cell();
  cell.is_number = count == 1 && terms_.denoted(*values).is_number();
  for (std::size_t i = 0; i < count; ++i) {
    if (i != 0) cell.text += "; ";
    append(cell.text, values[i * stride]);
  }
}

void Flattener::append(std::string& text, Value value) {
  std::array<char, std::max(kMaxNumberLength, model::kMaxTimeLength)> buffer;
  if (const Value meaning = terms_.denoted(value); is_bare(meaning)) {
    text.append(buffer.data(), write_bare(buffer.data(), meaning));
  } else if (value.kind() == model::Kind::kDateTime) {
    text.append(buffer.data(), times_.write(buffer.data(), value.as_time()));
  } else if (value.is_interned()) {
    text.append(value.kind() == model::Kind::kBlank ? "_:" : "").append(terms_.text(value));
  } else {
    text += model::canonical_text(value);
  }
}

}  // namespace semcep::connectors
