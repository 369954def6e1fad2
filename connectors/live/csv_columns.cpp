#include "connectors/live/csv_columns.h"

#include <algorithm>
#include <array>

#include "connectors/formats/csv_format.h"
#include "connectors/formats/csv_header.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

// Where several would do, the earlier is the less likely to be part of a value.
constexpr std::string_view kSeparators = "\t;|,";
constexpr char kNoSeparator = '\x1F';

bool is_in_word(char c) {
  return model::is_digit(c) || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z');
}

bool has_word(std::string_view row, std::string_view word) {
  if (word.empty()) return false;
  for (std::size_t at = 0, end = word.size(); end <= row.size(); ++at, ++end) {
    if (model::to_lower(row[at]) == model::to_lower(word.front()) && (at == 0 || !is_in_word(row[at - 1])) &&
        (end == row.size() || !is_in_word(row[end])) &&
        model::equal_ignoring_case(row.substr(at, word.size()), word))
      return true;
  }
  return false;
}

bool has_number(std::string_view row) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (model::is_digit(row[at]) && (at == 0 || (!is_in_word(row[at - 1]) && row[at - 1] != '_')))
      return true;
  }
  return false;
}

// The number of fields under each separator.
using Widths = std::array<std::size_t, kSeparators.size()>;

Widths widths_of(std::string_view row) {
  Widths widths{1, 1, 1, 1};
  std::size_t commas = 0;
  bool quoted = false;
  for (const char c : row) {
    commas += c == ',' && !quoted ? 1 : 0;
    if (c != '"' && c != '\t' && c != ';' && c != '|') [[likely]]
      continue;
    if (c == '"') {
      quoted = !quoted;
    } else if (!quoted) {
      ++widths[kSeparators.find(c)];
    }
  }
  widths.back() += commas;
  return widths;
}

}  // namespace

CsvColumns::CsvColumns(const model::Schema& schema) : schema_(schema) {
  for (const Input& input : inputs_of(schema)) {
    const bool is_named = input.column.number == 0;
    if (is_named) names_.push_back(input.column.name);
    has_numbers_ |= !is_named;
    columns_.push_back(is_named ? columns_.size() : input.column.number - 1);
    least_width_ = std::max(least_width_, columns_.back() + 1);
  }
}

bool CsvColumns::is_header(std::string_view row, bool is_first) const {
  if (row.empty() || (!is_first && model::is_digit(row.front()))) return false;
  if (names_.empty()) return is_first && schema_.time_attribute && !has_number(row);
  const auto is_there = [row](const std::string& name) { return has_word(row, name); };
  const auto is_separated = [row] { return row.find_first_of(kSeparators) != std::string_view::npos; };
  if (!is_first)
    return names_.size() > 1 && std::ranges::all_of(names_, is_there) && is_separated() &&
           has_all_columns(row);
  const std::size_t found = std::ranges::count_if(names_, is_there);
  return has_all_columns(row) || (2 * found >= names_.size() && is_separated() && !has_number(row));
}

bool CsvColumns::has_all_columns(std::string_view header) const {
  try {
    return layout_of(header).format != nullptr;
  } catch (const model::DataError&) {
    return false;
  }
}

Layout CsvColumns::layout_of(std::string_view header) const {
  const std::string text = std::string(header) + '\n';
  auto layout =
      detect_csv_layout({.name = "header", .text = text, .complete = true, .from_pipe = true}, schema_);
  // Only a text without a row has notes.
  if (!layout || !layout->notes.empty()) throw model::DataError("header:1: there are no columns");
  return std::move(*layout);
}

RowShape CsvColumns::shape_of(std::string_view row) const {
  if (least_width_ == 1 && !has_numbers_) return {kNoSeparator, 1};
  const Widths widths = widths_of(row);
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] == least_width_ && least_width_ > 1) return {kSeparators[i], widths[i]};
    if (widths[i] > least_width_ && has_numbers_) return {kSeparators[i], widths[i]};
  }
  const auto* const most = std::ranges::max_element(widths);
  return {*most == 1 ? ',' : kSeparators[most - widths.data()], least_width_};
}

Layout CsvColumns::layout_of(RowShape shape) const {
  CsvTable table{.dialect = {shape.separator},
                 .width = shape.width,
                 .least_width = least_width_,
                 .columns = columns_,
                 .width_from = shape.width == least_width_ ? "declaration" : "first"};
  // An unquoted `1,234` in a row whose last cell is empty looks just like a comma at the row's end.
  if (shape.separator == ',') table.most_width = shape.width;
  return {.format = make_csv_format(std::move(table)),
          .habit = shape.separator == ';' ? PointHabit::kGroups : PointHabit::kDecimal};
}

}  // namespace semcep::connectors
