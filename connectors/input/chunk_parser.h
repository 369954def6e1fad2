#pragma once

#include <memory>
#include <vector>

#include "connectors/cells/column_reader.h"
#include "connectors/input/chunk.h"

namespace semcep::connectors {

// Which attributes to read. The columns of the others are left empty.
enum class Reach : std::uint8_t {
  kAll,
  kNoTerms,  // enough to find the conventions, and it interns nothing
  kTime,     // enough to find the order
};

// Turns the text of a chunk into events, column by column. Each thread needs its own.
class ChunkParser {
 public:
  ChunkParser(const model::Schema& schema, const Layout& layout, Reach reach, model::TermTable& terms);

  // Under the chunk's `conventions`. A stream without a time attribute gets no times.
  void parse(Chunk& chunk);

 private:
  struct Column {
    std::size_t attribute;
    std::vector<std::size_t> inputs;
    ColumnReader reader;
  };

  std::span<const Cell> cells_of(const Column& column, Chunk& chunk);
  void read_column(Column& column, Chunk& chunk);
  void read_times(Column& column, Chunk& chunk);
  void remark_on(const Column& column, const BadCell& bad, Cell cell);
  void merge_new_remarks();
  void remove_remarked_rows(Chunk& chunk);

  const model::Schema& schema_;
  std::size_t input_count_ = 0;
  bool fills_computed_;
  std::unique_ptr<RecordSplitter> splitter_;
  std::vector<Column> columns_;  // the time's comes first
  Records records_;
  std::vector<Remark> new_remarks_;
  std::vector<Cell> joined_;
  CellStore store_;
};

}  // namespace semcep::connectors
