#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "connectors/infer/survey.h"
#include "connectors/input/chunk_reader.h"

namespace semcep::connectors {

// The cells of all surveyed columns of one file, a chunk at a time.
class CellTable {
 public:
  CellTable(const std::string& file, const Survey& survey);

  // Goes on to the next chunk; false at the end.
  bool next();

  [[nodiscard]] PointHabit habit() const { return layout_.habit; }
  [[nodiscard]] std::string_view text() const { return chunk_.text(); }
  [[nodiscard]] std::size_t rows() const { return records_.extents.size(); }
  [[nodiscard]] std::uint64_t line_of(std::size_t row) const { return first_line_ + records_.lines[row]; }
  // True if the reader would pass over the row, were it not a good event.
  [[nodiscard]] bool is_excused(std::size_t row) const;
  // Valid until the next call.
  std::span<const Cell> cells(std::size_t column) { return splitter_->cells(column); }
  // The texts of the columns, joined with spaces; empty where one has no value.
  std::vector<std::string> joined(std::span<const std::size_t> columns);

 private:
  SourceOptions options_;
  ChunkReader reader_;
  const Layout& layout_;
  std::unique_ptr<RecordSplitter> splitter_;
  Chunk chunk_;
  Records records_;
  std::uint64_t first_line_;
};

}  // namespace semcep::connectors
