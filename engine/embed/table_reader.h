#pragma once

#include <optional>
#include <vector>

#include "connectors/cells/column_reader.h"
#include "engine/embed/draft.h"
#include "engine/embed/table.h"

namespace semcep::engine {

// Gives the cells of tables the types of a stream's attributes. Whatever is not of its type already is
// spelled, and read as a file would be. It borrows the schema and the terms, and holds no term between calls.
class TableReader {
 public:
  TableReader(const model::Schema& schema, model::TermTable& terms);

  // Replaces the draft with some rows. Their lines are 0, and so are their times if the stream has none.
  void read(const Table& table, std::size_t first, std::size_t rows, Draft& draft);
  // False also if that cannot be told.
  [[nodiscard]] bool is_in_time_order(const Table& table);
  // What the tables so far have settled.
  [[nodiscard]] connectors::Conventions& conventions() { return conventions_; }

 private:
  struct Column {
    connectors::ColumnReader texts;
    model::Duration epoch_unit = 0;  // that its FORMAT gives
  };

  void read_slice(const Table& table, std::size_t first, std::size_t rows, Draft& draft);
  void read(const Table& table, std::size_t attribute, std::size_t first, std::span<model::Value> values,
            std::vector<Draft::Fault>& faults);
  // Returns whether any value is bound afterwards.
  bool convert_or_spell(std::size_t attribute);
  [[nodiscard]] model::Value converted(std::size_t attribute, model::Value value);
  std::span<const connectors::BadCell> read_texts(std::size_t attribute, std::span<model::Value> values);

  const model::Schema& schema_;
  model::TermTable& terms_;
  std::vector<Column> columns_;
  connectors::Conventions conventions_;
  connectors::Conventions evidence_;
  std::vector<std::size_t> doubts_;  // the questions that the last slice needed, and left open
  bool has_searched_ = false;        // the table at hand, to its end
  Cells cells_;
  std::vector<model::Value> from_texts_;
};

}  // namespace semcep::engine
