// Events that a caller holds in its own memory, whatever their layout.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "connectors/cells/cell.h"
#include "model/value.h"

namespace semcep::engine {

// Some rows of one column, as they were given. A row has an inline value of any kind, a text, or neither.
class Cells {
 public:
  // `values` are where the result goes too.
  void reset(std::span<model::Value> values) {
    values_ = values;
    texts_.clear();
    store_.clear();
  }

  // Each must be set, to unbound where the row has a text or nothing.
  [[nodiscard]] std::span<model::Value> values() const { return values_; }
  // All are absent at first. connectors::kPadding bytes must be readable after each; `keep` sees to that.
  [[nodiscard]] std::span<connectors::Cell> texts() {
    texts_.resize(values_.size());
    return texts_;
  }
  [[nodiscard]] bool has_texts() const { return !texts_.empty(); }
  // A padded copy, which lasts until the next `reset`.
  [[nodiscard]] connectors::Cell keep(std::string_view text) { return store_.keep(text); }

 private:
  std::span<model::Value> values_;
  std::vector<connectors::Cell> texts_;
  connectors::CellStore store_;
};

class Table {
 public:
  virtual ~Table() = default;

  [[nodiscard]] virtual std::size_t rows() const = 0;
  // Fills `cells` from row `first` on. `attribute` is one of the stream's schema, and not computed.
  // Rows may be asked for more than once.
  virtual void read(std::size_t attribute, std::size_t first, Cells& cells) const = 0;
};

}  // namespace semcep::engine
