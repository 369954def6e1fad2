#pragma once

#include <string_view>
#include <vector>

#include "connectors/formats/format.h"

namespace semcep::connectors {

// Of rows that have no header.
struct RowShape {
  char separator = ',';
  std::size_t width = 0;

  friend bool operator==(RowShape, RowShape) = default;
};

// Finds a stream's columns in CSV messages.
class CsvColumns {
 public:
  // `schema` must outlive it.
  explicit CsvColumns(const model::Schema& schema);

  [[nodiscard]] bool has_names() const { return !names_.empty(); }

  // The first row of a partition is also taken for a header if it lacks some of the columns, since its rows
  // would else be read in a wrong order.
  [[nodiscard]] bool is_header(std::string_view row, bool is_first) const;
  // Throws model::DataError if the header lacks a column.
  [[nodiscard]] Layout layout_of(std::string_view header) const;

  [[nodiscard]] RowShape shape_of(std::string_view row) const;
  // An attribute is read FROM its number, or else from its place in the declaration.
  [[nodiscard]] Layout layout_of(RowShape shape) const;

 private:
  [[nodiscard]] bool has_all_columns(std::string_view header) const;

  const model::Schema& schema_;
  std::vector<std::string> names_;
  std::vector<std::size_t> columns_;
  std::size_t least_width_ = 1;
  bool has_numbers_ = false;
};

}  // namespace semcep::connectors
