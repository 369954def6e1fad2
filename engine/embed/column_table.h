#pragma once

#include <vector>

#include "engine/embed/table.h"
#include "engine/include/semcep/semcep.h"
#include "model/schema.h"

namespace semcep::engine {

// The columns that the library is given, as a Table. It borrows them and the schema.
class ColumnTable final : public Table {
 public:
  // Throws model::UsageError unless there is one for each attribute that is not computed, all of one length.
  ColumnTable(const model::Schema& schema, std::span<const Column> columns);

  [[nodiscard]] std::size_t rows() const override { return rows_; }
  void read(std::size_t attribute, std::size_t first, Cells& cells) const override;

 private:
  const model::Schema& schema_;
  std::span<const Column> columns_;
  std::size_t rows_ = 0;
};

}  // namespace semcep::engine
