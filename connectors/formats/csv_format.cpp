#include "connectors/formats/csv_format.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

constexpr std::array<std::string_view, 9> kWordsOfTotals{"total", "totals", "totale", "totaal", "sum",
                                                         "summe", "suma",   "gesamt", "average"};

// `#N/A` and `#VALUE!` are a spreadsheet's errors.
bool is_comment(std::string_view line, char separator) {
  const std::string_view first = line.substr(0, line.find(separator));
  const bool one_word = first.find(' ') == kNone;
  return line.starts_with('#') && first != "#N/A" &&
         !(one_word && (first.ends_with('!') || first.ends_with('?')));
}

// Neither empty nor quoted, and with nothing to trim.
bool is_plain(const char* begin, const char* end) {
  if (begin >= end) return false;
  return static_cast<unsigned char>(*begin) > '"' && static_cast<unsigned char>(end[-1]) > ' ';
}

class CsvSplitter final : public RecordSplitter {
 public:
  explicit CsvSplitter(const CsvTable& table) : table_(table) {}

  void split(std::string_view text, bool /*last*/, Records& records) override {
    text_ = text;
    store_.clear();
    index_.scan(text, table_.dialect);
    if (table_.dialect.separator == ' ') index_.join_runs_of_spaces(text, table_.dialect.line_end);
    records.remarks.clear();
    if (!split_evenly(records)) split_carefully(records);
    cells_.resize(records.extents.size());
  }

  const std::vector<Cell>& cells(std::size_t input) override {
    const char* const text = text_.data();
    const std::size_t stride = stride_;
    const std::uint32_t* start = starts_ + table_.columns[input];
    for (Cell& cell : cells_) {
      const char* const begin = text + start[0];
      const char* end = text + start[1] - 1;
      start += stride;
      if (is_plain(begin, end) || (begin < end && end[-1] == '\r' && is_plain(begin, --end))) [[likely]] {
        cell = Cell({begin, end});
      } else {
        cell = begin < end ? unquoted({begin, end}, store_) : Cell();
      }
    }
    return cells_;
  }

  [[nodiscard]] Remark::Kind excuse(std::string_view record) const override {
    record = model::trimmed(record);
    if (record.starts_with("\xEF\xBB\xBF")) record.remove_prefix(3);
    if (is_blank(record) || record == table_.header || record == "```" ||
        (is_comment(record, table_.dialect.separator) && !is_meant_as_data(record))) {
      return Remark::Kind::kFiller;
    }
    return is_prose(record) ? Remark::Kind::kFooter : Remark::Kind::kReject;
  }

 private:
  [[nodiscard]] bool is_blank(std::string_view text) const {
    return std::ranges::all_of(text, [&](char c) {
      return c == table_.dialect.separator || c == '"' || c == ' ' || c == '\t' || c == '\r' || c == '\n' ||
             c == '\x1A';
    });
  }

  // For a row that starts with `#`. It has all fields, and the first is a name such as `#B`, or the
  // `########` of a column that was too narrow. A time after the `#` is a row that was commented out.
  [[nodiscard]] bool is_meant_as_data(std::string_view record) const {
    constexpr std::size_t kShortestTime = 8;
    const char separator = table_.dialect.separator;
    std::size_t fields = 1;
    bool quoted = false;
    for (std::size_t at = 1; at < record.size(); ++at) {
      quoted = quoted != (record[at] == '"');
      if (!quoted && record[at] == separator && (separator != ' ' || record[at - 1] != ' ')) ++fields;
    }
    if (fields == 1 || fields < table_.least_width || fields > table_.width) return false;
    const std::string_view first = record.substr(1, record.find(separator) - 1);
    if (first.find_first_not_of('#') == kNone) return first.size() > 2;
    if (model::is_digit(first.front())) return first.size() < kShortestTime;
    return first.find(' ') == kNone && std::ranges::any_of(record, model::is_digit);
  }

  // A sentence alone in its row, or a row of totals.
  [[nodiscard]] bool is_prose(std::string_view record) const {
    const std::size_t first_end = std::min(record.find(table_.dialect.separator), record.size());
    std::string_view first = is_well_quoted(record) ? record : record.substr(0, first_end);
    const bool alone = is_blank(record.substr(first.size()));
    if (first.starts_with('"')) first.remove_prefix(1);
    if (first.empty() || model::is_digit(first.front())) return false;
    const std::string word = model::lowered(first.substr(0, first.find_first_of(" :\"")));
    const bool sentence = first.find(' ') != kNone && (alone || record.substr(first_end).starts_with(", "));
    return sentence || std::ranges::count(kWordsOfTotals, word) != 0;
  }

  // The usual case: each line is a record with the header's number of fields, so the index is a table as it
  // is.
  bool split_evenly(Records& records) {
    const auto starts = index_.starts();
    const std::size_t width = table_.width;
    const std::size_t rows = index_.records();
    if (starts.size() != rows * width + 1 || starts.back() != text_.size() || index_.has_quoted_line_end())
      return false;
    records.extents.resize(rows);
    records.lines.resize(rows);
    const char line_end = table_.dialect.line_end;
    const char* const text = text_.data();
    Extent* const extents = records.extents.data();
    std::uint64_t* const lines = records.lines.data();
    for (std::size_t row = 0; row < rows; ++row) {
      const Extent extent{starts[row * width], starts[(row + 1) * width] - 1};
      const bool may_be_blank = extent.end - extent.begin <= width;
      if (text[extent.end] != line_end || may_be_blank) return false;
      extents[row] = extent;
      lines[row] = row;
    }
    records.line_count = rows;
    starts_ = starts.data();
    stride_ = width;
    return true;
  }

  void split_carefully(Records& records) {
    records.extents.clear();
    records.lines.clear();
    records.line_count = 0;
    evened_.clear();
    stride_ = *std::ranges::max_element(table_.columns) + 2;
    const auto starts = index_.starts();
    std::size_t first = 0;
    for (std::size_t next = 1; next < starts.size(); ++next) {
      if (text_[starts[next] - 1] != table_.dialect.line_end) continue;
      add_record(starts.subspan(first, next - first + 1), records);
      first = next;
    }
    if (starts[first] < text_.size()) {
      add_reject({starts[first], static_cast<std::uint32_t>(text_.size() - 1)},
                 "a quote opens here and is never closed, so it takes all the rest of the input", records);
    }
    starts_ = evened_.data();
  }

  void add_record(std::span<const std::uint32_t> starts, Records& records) {
    const Extent extent{starts.front(), starts.back() - 1};
    const std::string_view record = extent.in(text_);
    const auto lines =
        1 + (index_.has_quoted_line_end() ? std::ranges::count(record, table_.dialect.line_end) : 0);
    if (!is_blank(record)) {
      if (std::string fault = fault_of(starts, lines > 1); !fault.empty()) {
        add_reject(extent, std::move(fault), records);
      } else {
        records.extents.push_back(extent);
        records.lines.push_back(records.line_count);
        evened_.insert(evened_.end(), starts.data(), starts.data() + stride_);
      }
    }
    records.line_count += lines;
  }

  [[nodiscard]] std::string fault_of(std::span<const std::uint32_t> starts, bool several_lines) const {
    const std::size_t fields = starts.size() - 1;
    for (std::size_t i = 0; several_lines && i < fields; ++i) {
      const std::string_view field = Extent{starts[i], starts[i + 1] - 1}.in(text_);
      if (field.find(table_.dialect.line_end) != kNone && !is_well_quoted(field)) {
        return "a quote opens here, and closes in the middle of a field on a later line";
      }
    }
    const bool surplus =
        fields > table_.width && !is_blank(Extent{starts[table_.width], starts.back() - 1}.in(text_));
    if (fields >= table_.least_width && fields <= table_.most_width && !surplus) return {};
    return fmt::format("the row has {}, but the {} has {}", model::counted(fields, "field"),
                       table_.header.empty() ? table_.width_from : "header", table_.width);
  }

  void add_reject(Extent extent, std::string reason, Records& records) {
    records.remarks.push_back({.row = records.extents.size(), .reason = std::move(reason)});
    records.extents.push_back(extent);
    records.lines.push_back(records.line_count);
    evened_.insert(evened_.end(), stride_, 1);  // its fields are empty
  }

  const CsvTable& table_;
  std::string_view text_;
  CsvIndex index_;
  std::vector<std::uint32_t> evened_;
  const std::uint32_t* starts_ = nullptr;  // of the first row's fields; those of the next are `stride_` later
  std::size_t stride_ = 0;
  std::vector<Cell> cells_;
  CellStore store_;
};

class CsvFormat final : public Format {
 public:
  explicit CsvFormat(CsvTable table) : table_(std::move(table)) {
    if (table_.columns.empty()) table_.columns.push_back(0);
  }

  [[nodiscard]] std::size_t whole_records(std::string_view text) const override {
    return whole_csv_records(text, table_.dialect);
  }
  [[nodiscard]] char line_end() const override { return table_.dialect.line_end; }
  [[nodiscard]] std::unique_ptr<RecordSplitter> make_splitter() const override {
    return std::make_unique<CsvSplitter>(table_);
  }

 private:
  CsvTable table_;
};

}  // namespace

std::unique_ptr<Format> make_csv_format(CsvTable table) {
  return std::make_unique<CsvFormat>(std::move(table));
}

}  // namespace semcep::connectors
