#include "engine/embed/arrow_table.h"

#include <algorithm>
#include <array>
#include <deque>
#include <system_error>

#include "connectors/formats/format.h"
#include "engine/embed/arrow_cells.h"
#include "engine/embed/arrow_column.h"
#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

// An ArrowSchema or ArrowArray that its producer has handed over.
template <class T>
struct Owned : T {
  Owned() : T{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

void check(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* const message = stream.get_last_error(&stream);
  throw model::DataError("the Arrow stream has failed: " +
                         (message != nullptr ? model::printable(model::trimmed(message), 1000)
                                             : std::generic_category().message(status)));
}

// Empty if it has none.
std::string text_at(Cells& cells, std::size_t row) {
  const model::Value value = cells.values()[row];
  if (value.is_bound()) return model::canonical_text(value);
  return std::string(cells.has_texts() ? model::trimmed(cells.texts()[row].text()) : "");
}

class ArrowTable final : public Table {
 public:
  ArrowTable(ArrowArrayStream& stream, const model::Schema& schema)
      : attributes_(schema.attributes), columns_(attributes_.size()) {
    if (stream.release == nullptr) throw model::DataError("the Arrow stream has been released");
    Owned<ArrowSchema> layout;
    check(stream, stream.get_schema(&stream, &layout));
    for (const connectors::Input& input : connectors::inputs_of(schema))
      columns_[input.attribute].emplace_back(layout, input.column, attributes_[input.attribute]);
    while (true) {
      ArrowArray& batch = batches_.emplace_back();
      check(stream, stream.get_next(&stream, &batch));
      if (batch.release == nullptr) break;
      starts_.push_back(starts_.back() + batch.length);
    }
  }

  [[nodiscard]] std::size_t rows() const override { return starts_.back(); }

  void read(std::size_t attribute, std::size_t first, Cells& cells) const override {
    if (columns_[attribute].size() == 1) return read_column(columns_[attribute][0], attribute, first, cells);
    read_joined(attribute, first, cells);
  }

 private:
  void read_column(const ArrowColumn& column, std::size_t attribute, std::size_t first, Cells& cells) const {
    ArrowCellWriter writer(column.type(), attributes_[attribute], cells);
    std::array<std::int64_t, 1024> buffer;
    for (std::size_t done = 0; done < cells.values().size();) {
      const std::size_t row = first + done;
      const std::size_t batch = std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
      const std::span places(
          buffer.data(), std::min({buffer.size(), cells.values().size() - done, starts_[batch + 1] - row}));
      const auto row_in_batch = static_cast<std::int64_t>(row - starts_[batch]);
      writer.write(column.locate(batches_[batch], row_in_batch, places), places, done);
      done += places.size();
    }
  }

  // With spaces between them; unbound if any is.
  void read_joined(std::size_t attribute, std::size_t first, Cells& cells) const {
    std::vector<std::string> joined(cells.values().size());
    Cells part;
    for (const ArrowColumn& column : columns_[attribute]) {
      const bool is_first = &column == columns_[attribute].data();
      part.reset(cells.values());
      read_column(column, attribute, first, part);
      for (std::size_t row = 0; row < joined.size(); ++row) {
        const std::string text = text_at(part, row);
        if (text.empty()) joined[row].clear();
        if (is_first || !joined[row].empty()) joined[row].append(is_first ? "" : " ").append(text);
      }
    }
    std::ranges::fill(cells.values(), model::Value());
    for (std::size_t row = 0; row < joined.size(); ++row) {
      if (!joined[row].empty()) cells.texts()[row] = cells.keep(joined[row]);
    }
  }

  std::vector<model::Attribute> attributes_;
  std::vector<std::vector<ArrowColumn>> columns_;  // for each attribute
  std::deque<Owned<ArrowArray>> batches_;
  std::vector<std::size_t> starts_{0};  // the first row of each batch, and then the number of rows
};

}  // namespace

std::unique_ptr<Table> read_arrow(ArrowArrayStream& stream, const model::Schema& schema) {
  return std::make_unique<ArrowTable>(stream, schema);
}

}  // namespace semcep::engine
