#include <algorithm>
#include <optional>
#include <utility>

#include "connectors/output/flat_row.h"
#include "connectors/output/sinks.h"
#include "model/text.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kRowsAtOnce = 200;
constexpr std::size_t kWidestColumn = 60;  // a longer cell is shown whole, and pushes its row aside
constexpr std::size_t kGap = 2;

std::string terminal_safe(std::string_view text) { return model::printable(text, text.size()); }

// Rows are held back a few at a time to find the widths of their columns, which only grow.
// Statements with the same columns share a table, and a heading is printed wherever the table changes.
class TableSink final : public FileSink {
 public:
  TableSink(Schemas schemas, std::unique_ptr<OutputFile> file, const model::TermTable& terms)
      : FileSink(std::move(file), terms), schemas_(std::move(schemas)), flattener_(terms) {
    for (const model::ResultSchema& schema : schemas_) {
      const std::vector<std::string> names = flat_names(schema);
      table_of_.push_back(std::ranges::find(tables_, names, &Table::names) - tables_.begin());
      if (table_of_.back() == tables_.size()) tables_.push_back({names, std::vector<Column>(names.size())});
    }
  }

  void write(std::size_t schema, const model::ResultRow& row) override {
    Row& held = rows_.emplace_back(Row{table_of_[schema]});
    for (const FlatCell& cell : flattener_.flatten(schemas_[schema], row)) {
      Column& column = tables_[held.table].columns[held.cells.size()];
      held.cells.push_back(terminal_safe(cell.text));
      column.width = std::max(column.width, std::min(model::display_width(held.cells.back()), kWidestColumn));
      column.has_text |= !cell.is_number && !cell.text.empty();
    }
    if (rows_.size() == kRowsAtOnce) flush();
  }

  void flush() override {
    for (const Row& row : std::exchange(rows_, {})) {
      if (shown_ != row.table) print_heading(row.table);
      print(tables_[row.table], row.cells);
    }
    FileSink::flush();
  }

 private:
  struct Column {
    std::size_t width = 0;
    bool has_text = false;  // numbers alone stand to the right
  };
  struct Table {
    std::vector<std::string> names;
    std::vector<Column> columns;
  };
  struct Row {
    std::size_t table;
    std::vector<std::string> cells;
  };

  [[nodiscard]] std::string layout() const override { return "table"; }

  void print_heading(std::size_t index) {
    if (std::exchange(shown_, index)) file_->end_line();
    Table& table = tables_[index];
    std::vector<std::string> names;
    std::vector<std::string> rules;
    for (std::size_t i = 0; i < table.names.size(); ++i) {
      names.push_back(terminal_safe(table.names[i]));
      table.columns[i].width = std::max(table.columns[i].width, model::display_width(names.back()));
      rules.emplace_back(table.columns[i].width, '-');
    }
    print(table, names);
    print(table, rules);
  }

  void print(const Table& table, const std::vector<std::string>& cells) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Column& column = table.columns[i];
      const std::size_t room = column.width - std::min(column.width, model::display_width(cells[i]));
      line.append(column.has_text ? 0 : room, ' ')
          .append(cells[i])
          .append((column.has_text ? room : 0) + kGap, ' ');
    }
    file_->put(std::string_view(line).substr(0, line.find_last_not_of(' ') + 1));
    file_->end_line();
  }

  Schemas schemas_;
  Flattener flattener_;
  std::vector<Table> tables_;
  std::vector<std::size_t> table_of_;
  std::vector<Row> rows_;
  std::optional<std::size_t> shown_;
};

}  // namespace

std::unique_ptr<FileSink> make_table_sink(Schemas schemas, std::unique_ptr<OutputFile> file,
                                          const model::TermTable& terms) {
  return std::make_unique<TableSink>(std::move(schemas), std::move(file), terms);
}

}  // namespace semcep::connectors
