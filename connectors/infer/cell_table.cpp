#include "connectors/infer/cell_table.h"

#include "connectors/cells/number_text.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

// That it has a time lets the reader take pandas' rows for part of the header.
model::Schema schema_of(const Survey& survey) {
  model::Schema schema{.time_attribute = 0};
  for (const SurveyedColumn& column : survey.columns)
    schema.attributes.push_back({.name = column.title, .from = {column.source}});
  return schema;
}

}  // namespace

CellTable::CellTable(const std::string& file, const Survey& survey)
    : reader_(file, options_),
      layout_(reader_.detect(schema_of(survey))),
      splitter_(layout_.format->make_splitter()),
      first_line_(layout_.first_line) {}

bool CellTable::next() {
  first_line_ += records_.line_count;
  try {
    if (!reader_.read(chunk_, true)) return false;
  } catch (const RecordTooLong&) {
    throw record_too_long(reader_.name(), first_line_);
  }
  splitter_->split(chunk_.text(), chunk_.last, records_);
  return true;
}

bool CellTable::is_excused(std::size_t row) const {
  return splitter_->excuse(records_.extents[row].in(text())) == Remark::Kind::kFiller;
}

std::vector<std::string> CellTable::joined(std::span<const std::size_t> columns) {
  std::vector<std::string> texts(rows());
  for (const std::size_t column : columns) {
    const bool is_first = column == columns.front();
    for (std::size_t row = 0; const Cell cell : cells(column)) {
      std::string& text = texts[row++];
      const std::string_view part = model::trimmed(cell.text());
      if (means_missing(part) || (!is_first && text.empty())) {
        text.clear();
      } else {
        text.append(is_first ? "" : " ").append(part);
      }
    }
  }
  return texts;
}

}  // namespace semcep::connectors
