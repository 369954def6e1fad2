// The first rows of a CSV text, before anything is known of its columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/formats/format.h"

namespace semcep::connectors {

struct CsvRow {
  [[nodiscard]] bool is_comment() const { return fields.front().starts_with('#'); }

  Extent extent;                    // with its line end
  std::vector<std::string> fields;  // in UTF-8, without quotes and outer spaces
};

struct CsvRows {
  std::vector<CsvRow> rows;  // none is empty
  bool exhausted = false;    // no later row would be looked at
};

// Empty while the first line end is incomplete.
std::optional<char> line_end_of(const Sample& sample);

// A sample that is ready to be cut into rows. The sample must outlive it.
class CsvSample {
 public:
  CsvSample(const Sample& sample, char line_end);

  [[nodiscard]] std::string_view text() const { return {padded_.data(), padded_.size() - kPadding}; }
  [[nodiscard]] char line_end() const { return line_end_; }
  // Those that it may have. Where several would do, the earlier is the less likely to be part of a value.
  [[nodiscard]] std::string_view separators() const;
  // A row with too many columns is cut after the first that is too many, and is the last.
  [[nodiscard]] CsvRows rows(char separator) const;

  [[nodiscard]] std::uint64_t line_at(std::size_t offset) const;
  // `name:line`
  [[nodiscard]] std::string place_of(const CsvRow& row) const;
  // Throws model::DataError if it has more than kMostColumns.
  void check_width(const CsvRow& row) const;

 private:
  std::string_view name_;
  char line_end_;
  std::string padded_;
};

// Stooq writes `<DATE>`, and NumPy puts `#` before the header.
std::string_view undecorated(std::string_view name);

}  // namespace semcep::connectors
