// Finds the ends of fields, 64 bytes at a time.
//
// A quote is special only at the start of a field, perhaps after spaces. The field then runs to the next
// quote that is not doubled. Anywhere else a quote is a character like any other, as in `5'11"`.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "connectors/cells/cell.h"

namespace semcep::connectors {

struct CsvDialect {
  char separator = ',';
  char line_end = '\n';  // a CR before it belongs to the last field, and is trimmed with it
};

enum class Instructions : std::uint8_t { kPortable, kBest };

class CsvIndex {
 public:
  // `text` must be padded.
  void scan(std::string_view text, CsvDialect dialect, Instructions instructions = Instructions::kBest);

  // After a scan with the space as separator: any run of spaces separates once, as in aligned columns.
  void join_runs_of_spaces(std::string_view text, char line_end);

  // Where each field starts, then where one more would. Each ends one byte before the next starts.
  // Whatever follows the last separator or line end is left out.
  [[nodiscard]] std::span<const std::uint32_t> starts() const { return {starts_.data(), fields_ + 1}; }
  [[nodiscard]] std::size_t records() const { return records_; }
  [[nodiscard]] bool has_quoted_line_end() const { return has_quoted_line_end_; }

 private:
  template <class Kernel>
  void scan_with(std::string_view text, CsvDialect dialect);
  void scan_with_avx2(std::string_view text, CsvDialect dialect);

  std::vector<std::uint32_t> starts_{0};
  std::size_t fields_ = 0;
  std::size_t records_ = 0;
  bool has_quoted_line_end_ = false;
};

// The length of the whole records at the start of `text`.
std::size_t whole_csv_records(std::string_view text, CsvDialect dialect);

// A field without its outer spaces and its quotes; absent if nothing is left.
Cell unquoted(std::string_view field, CellStore& store);

// True for a field that is quoted from its start to its end.
bool is_well_quoted(std::string_view field);

}  // namespace semcep::connectors
